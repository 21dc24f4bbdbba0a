"""Applies the `[[rules]]` setting, which gives pages a priority or a change frequency."""

from fsmap.errors import UsageError
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.settings.model import PagePriority
from fsmap.sitemap.tags import Tag, render
from fsmap.standards.gitignore import PatternList, parse_pattern


class Priorities:
    """The patterns of the `[[rules]]`, each with its tags.

    The last pattern that matches wins. One that matches a folder covers everything below it.
    """

    def __init__(self, priorities: tuple[PagePriority, ...]) -> None:
        patterns = []
        for number, priority in enumerate(priorities, 1):
            place = f"[[rules]] number {number}"
            pattern = parse_pattern(priority.match, place)
            if not pattern:
                raise UsageError(f"{place}: `{priority.match}` can match nothing. Use * for every page.")
            patterns.append(pattern)
        self._patterns = PatternList(patterns)
        self._tags = [render(_tags_of(priority)) for priority in priorities]

    def tags(self, folder: bytes, names: list[bytes]) -> list[str]:
        """Return the tags of each of these pages as XML. A page that no pattern matches gets an empty string."""
        inherited = self._matches_of_folder(folder)
        own = self._patterns.matches(folder, names, are_folders=False)
        tags = []
        for name in names:
            positions = [*inherited, *own.get(name, ())]
            tags.append(self._tags[max(positions)] if positions else "")
        return tags

    def _matches_of_folder(self, folder: bytes) -> list[int]:
        """Return the positions of the patterns that match this folder or one above it."""
        positions: list[int] = []
        for ancestor in folders_down_to(folder)[1:]:
            path = ancestor.removesuffix(b"/")
            parent = folder_of(path)
            name = path.removeprefix(parent)
            positions += self._patterns.matches(parent, [name], are_folders=True).get(name, ())
        return positions


def _tags_of(setting: PagePriority) -> list[Tag]:
    tags = []
    if setting.changefreq:
        tags.append(Tag("changefreq", setting.changefreq))
    if setting.priority is not None:
        priority = round(setting.priority, 4) + 0.0  # The addition turns -0.0 into 0.0.
        tags.append(Tag("priority", str(priority)))
    return tags
