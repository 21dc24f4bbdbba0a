"""The `priority` and `changefreq` that the settings' `[[rules]]` give a page."""

from fsmap.errors import UsageError
from fsmap.rules.patterns import PatternList, parse_pattern
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.settings import PagePriority
from fsmap.sitemap.tags import Tag, render


class Priorities:
    """The last pattern that matches wins, and one that matches a folder covers all that is under it."""

    def __init__(self, priorities: tuple[PagePriority, ...]) -> None:
        patterns = []
        for number, each in enumerate(priorities, 1):
            if not (pattern := parse_pattern(each.match, f"[[rules]] number {number}")):
                raise UsageError(f"[[rules]] number {number}: `{each.match}` can match nothing. Use * for every page.")
            patterns.append(pattern)
        self._patterns = PatternList(patterns)
        self._tags = [render(_tags_of(each)) for each in priorities]

    def tags(self, folder: bytes, names: list[bytes]) -> list[str]:
        """As XML, for each of these pages."""
        inherited = []
        for each in folders_down_to(folder)[1:]:
            parent = folder_of(each[:-1])
            for numbers in self._patterns.matches(parent, [each[len(parent) : -1]], are_folders=True).values():
                inherited += numbers
        own = self._patterns.matches(folder, names, are_folders=False)
        matches = ([*inherited, *own.get(name, ())] for name in names)
        return [self._tags[max(numbers)] if numbers else "" for numbers in matches]


def _tags_of(setting: PagePriority) -> list[Tag]:
    tags = [Tag("changefreq", setting.changefreq)] if setting.changefreq else []
    return tags if setting.priority is None else [*tags, Tag("priority", str(round(setting.priority, 4) + 0.0))]
