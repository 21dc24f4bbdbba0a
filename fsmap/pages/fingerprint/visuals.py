"""Finds what a reader sees although it is in no text or URL: table cells, struck-out text, ticks and drawings."""

from turbohtml import Element

from fsmap.pages.fingerprint import patterns


def visual_parts_in(root: Element) -> dict[str, list[str]]:
    """Return a dict that maps `cell`, `struck`, `ticked` and `drawing` to a text for each such thing in `root`.

    They stand for table cells, struck-out text, ticked checkboxes and the shapes in inline SVG.
    """
    parts: dict[str, list[str]] = {"cell": [], "struck": [], "ticked": [], "drawing": []}
    checkboxes = 0
    for element in root.iter_elements(("td", "del", "s", "strike", "input", "svg")):
        match element.tag:
            case "td":  # The first character of each cell shows whether text has moved to another cell.
                parts["cell"].append(next(element.stripped_strings, "·")[:1])
            case "input":
                if element.attr("type") == "checkbox":
                    checkboxes += 1
                if element.matches("[type=checkbox][checked]"):
                    parts["ticked"].append(f"box {checkboxes}")
            case "svg":
                if not _is_icon_or_nested(element):
                    parts["drawing"] += _shapes_in(element)
            case _:
                is_nested = element.parent and element.parent.closest("del, s, strike")
                if not is_nested:
                    parts["struck"].append(element.text)
    return parts


def _is_icon_or_nested(svg: Element) -> bool:
    """Return whether a drawing is inside another, or is an icon judging by its place, size or colour."""
    if svg.closest(patterns.AROUND_ICONS) or (svg.parent and svg.parent.closest("svg")):
        return True
    width = svg.attr("width") or _view_box_width(svg)
    return bool(patterns.ICON_SIZE.fullmatch(width)) or "currentColor" in (svg.attr("fill"), svg.attr("stroke"))


def _view_box_width(svg: Element) -> str:
    numbers = (svg.attr("viewBox") or "").split()
    return numbers[2] if len(numbers) > 2 else ""


def _shapes_in(svg: Element) -> list[str]:
    """Describe each shape in a drawing, without the ids and styles that drawing tools make up each time they run."""
    shapes = []
    for shape in svg.iter_elements(patterns.SHAPES):
        words = [shape.tag]
        for name in patterns.SHAPE_ATTRIBUTES:
            value = shape.attr(name)
            if value and "url(" not in value:
                words.append(f"{name}={value}")
        shapes.append(" ".join(words))
    return shapes
