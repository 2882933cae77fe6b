"""HTML in which users' text stays text."""

from html import escape


class Html(str):
    """Markup that we wrote. Any other text is escaped on its way into the page."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    pairs = "".join(f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    content = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    return Html(f"<{name}{pairs}>{content}</{name}>")
