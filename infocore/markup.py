"""HTML in which users' text stays text."""

import base64
from collections.abc import Iterable
from html import escape

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1F2933; max-width: 58em; margin: auto; padding: 2em }
h1 { font-size: 1.6em; margin-bottom: 0.2em } h2 { font-size: 1.15em; margin-top: 2em }
.finding { font-size: 1.1em; font-weight: 600 } figure { margin: 2em 0 } img { width: 100% }
figcaption, .quiet { color: #616E7C; font-size: 0.9em } code { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; font-size: 0.9em; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 0.3em 0.8em 0.3em 0; border-bottom: 1px solid #E4E7EB }
"""


class Html(str):
    """Markup that we wrote. Any other text is escaped on its way into the page."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    pairs = "".join(f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    content = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    return Html(f"<{name}{pairs}>{content}</{name}>")


def bullets(lines: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", line) for line in lines))


def svg_figure(svg: bytes, title: str, caption: str) -> Html:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    image = Html(tag("img", src=source, alt=title).removesuffix("</img>"))
    return tag("figure", image, tag("figcaption", caption))


def html_page(title: str, body: Iterable[Html], style: str = "") -> str:
    """A page that needs nothing else, in the reports' style and then in our own `style`."""
    head = tag("head", Html('<meta charset="utf-8">'), tag("title", title), tag("style", Html(_STYLE + style)))
    return "<!doctype html>\n" + tag("html", head, tag("body", Html("\n".join([tag("h1", title), *body]))), lang="en")
