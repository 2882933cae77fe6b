"""What would make a figure unfit for a journal."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from infocore.figures.style import styled

TALLEST = 247 / 25.4  # inches


class _Recording(FigureCanvasAgg):
    """Keeps each line of text that is really drawn, with its size and its outline."""

    def lines(self):
        renderer, found = self.get_renderer(), []

        def record(gc, x, y, text, font, angle, **_):
            width, height, descent = renderer.get_text_width_height_descent(text, font, ismath=False)
            place = Affine2D().scale(width, height).translate(0, -descent).rotate_deg(angle)
            outline = Path.unit_rectangle().transformed(place.translate(x, renderer.height - y))
            found.append((text, font.get_size_in_points(), outline))

        renderer.draw_text = record
        self.figure.draw(renderer)
        return [line for line in found if line[0].strip()]


def faults(figure, smallest=5.0):
    """Text that is clipped, overlaps or is under `smallest` points, axes with no label, and too great a height."""
    with styled():
        lines = _Recording(figure).lines()
    page = figure.bbox.padded(1)
    boxes = [outline.get_extents() for _, _, outline in lines]
    found = [f"{figure.get_figheight():.1f} inches high"] * bool(figure.get_figheight() > TALLEST)
    for (text, size, _), box in zip(lines, boxes, strict=True):
        found += [f"{text!r} is clipped"] * (not (page.contains(*box.min) and page.contains(*box.max)))
        found += [f"{text!r} has {size:.1f} points"] * bool(size < smallest)
    for one, other in combinations(range(len(lines)), 2):
        if boxes[one].padded(-0.5).overlaps(boxes[other]) and lines[one][2].intersects_path(lines[other][2]):
            found.append(f"{lines[one][0]!r} overlaps {lines[other][0]!r}")
    for axes in (axes for axes in figure.axes if axes.axison and axes.get_frame_on()):
        for axis, shared in ((axes.xaxis, axes.get_shared_x_axes()), (axes.yaxis, axes.get_shared_y_axes())):
            numeric = [label.get_text().lstrip("−")[:1].isdigit() for label in axis.get_ticklabels()]
            named = any(getattr(each, f"{axis.axis_name}axis").get_label_text() for each in shared.get_siblings(axes))
            if (
                numeric
                and np.all(numeric)
                and not (named or axes.get_label() == "<colorbar>" or "nats" in axes.get_title("left"))
            ):
                found.append(f"the {axis.axis_name} axis of {axes.get_title('left')!r} has no label")
    return found
