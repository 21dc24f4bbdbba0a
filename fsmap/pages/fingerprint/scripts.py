"""Finds the scripts that count as content: those that fill in an empty page, and those that hold a chart's data."""

from turbohtml import Document, Element, Node

from fsmap.pages.fingerprint import patterns


def script_inputs(scripts: list[Element], roots: list[Element], version: int) -> list[str]:
    """Return the strings to hash for an empty page that scripts fill in.

    Those are each script's URL and text, and the values of all attributes under `roots` except `class` and `style`.
    """
    inputs = []
    for script in scripts:
        inputs += [script.attr("src") or "", script.text]
    for root in roots:
        for element in root.iter_elements(include_self=True):
            for name, value in sorted(element.attrs.items()):
                if name in ("class", "style"):
                    continue
                if version >= 2:
                    inputs.append(str(value))
                else:
                    inputs.append(element.attr(name) or "")
    return inputs


def is_static_despite_scripts(document: Document) -> bool:
    """Return whether an empty `main` is really empty, and not an app that the page's scripts will fill in.

    That is assumed if the scripts include a theme's bundle, the menu is already in the HTML, and `main` has no mount
    point or custom element for a script to render into.
    """
    main = document.select_one(patterns.MAIN)
    if not (main and document.select_one(patterns.BUNDLES) and document.select_one(patterns.MENU_LINKS)):
        return False
    if main.matches(patterns.MOUNT_POINTS) or main.select_one(patterns.MOUNT_POINTS):
        return False
    return main.select_one("div") is not None and not main.text.strip() and not _has_custom_element(main)


def _has_custom_element(root: Element) -> bool:
    return any("-" in element.tag for element in root.iter_elements())


def data_scripts(scripts: list[Element]) -> dict[Element, Node | None]:
    """Return a dict that maps each script that holds a chart's or table's JSON to its parent.

    The parent shows where the script was, once scripts have been removed from the document.
    """
    return {script: script.parent for script in scripts if _holds_data(script)}


def data_inside(content: Element, parents: dict[Element, Node | None]) -> list[str]:
    """Return the JSON of each chart or table script in `content`, without the ids that change in every build.

    The scripts have already been removed from the document, so `parents` says where each one was.
    """
    data = []
    for script, parent in parents.items():
        if parent and (parent == content or content in parent.ancestors):
            data.append(patterns.GENERATED_ID.sub("", script.text))
    return data


def _holds_data(script: Element) -> bool:
    """Return whether the script is the JSON of a chart or a table, as opposed to a theme's JSON outside the content."""
    if script.attr("type") != "application/json" or (script.attr("id") or "").startswith("__"):
        return False
    return bool(script.attr("data-for") or script.closest("main, [role=main], article, figure"))
