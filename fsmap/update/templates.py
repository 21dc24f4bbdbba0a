"""Tells what a template did to many pages from what an author did to one.

Each excuse rests on proof that nothing else in the page has changed, and on other pages that changed in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from fsmap.dates.content import DateCounts, Excuse
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.pages.facts import LATEST_FORMAT, LINKS_MODULUS, UNLINKED_DIGITS, Fingerprint
from fsmap.site.site import Site
from fsmap.standards.urls import without_spelling

if TYPE_CHECKING:
    from fsmap.pages.fingerprint.added_lines import Sample

WHOLE_SITE, _TOP_PAGES = "", "."  # as the names of folders
_FEWEST_WITH_BUILD_DATE = 3
_FEWEST_IN_A_SITE, _FEWEST_IN_A_FOLDER = 5, 10  # pages that one template changes
_SAMPLES = 12
_DAY_DIGITS = len("20240108")


class Edit(NamedTuple):
    """A page with markup whose content differs from that of its old entry."""

    url: str
    path: bytes
    old: Fingerprint
    new: Fingerprint


def folders_of(url: str, base: str) -> list[str]:
    """Those that hold the page. A template may serve just one of them, as that for posts does."""
    steps = without_spelling(url.removeprefix(base)).split("/")[:-1]
    return (
        [WHOLE_SITE, *("/".join(steps[: depth + 1]) for depth in range(len(steps)))]
        if steps
        else [WHOLE_SITE, _TOP_PAGES]
    )


class TemplateChanges:
    def __init__(
        self,
        site: Site,
        edits: Callable[[], Iterable[Edit]],
        most_of: Callable[[Counter[str]], set[str]],
        counts: DateCounts,
    ) -> None:
        """`most_of` takes a number of pages for some folders, and gives the folders of which that is over half."""
        self._site, self._edits, self._most_of, self._counts = site, edits, most_of, counts
        self._today = site.clock.horizon[:DAY_LENGTH].replace("-", "")

    def excuses(self) -> Iterator[tuple[str, Excuse]]:
        """The URL of each page that keeps its date. A page may have several excuses."""
        same = (edit for edit in self._edits() if edit.old.content == edit.new.content)
        reworded = []
        for edit in same:
            self._counts.like_a_template += 1
            if self._has_build_date(edit):
                yield edit.url, Excuse.BUILD_DATE
            elif len(days := {_day_in(edit.old), _day_in(edit.new)} - {""}) == 1 and min(days) <= self._today:
                reworded.append(edit.url)
        yield from ((url, Excuse.BYLINE) for url in self._widespread(reworded))
        shared = set(self._with_only_shared_links())
        yield from ((url, Excuse.SHARED_LINKS) for url in shared)
        yield from ((url, Excuse.ADDED_LINE) for url in self._with_only_added_lines(shared))

    def _has_build_date(self, edit: Edit) -> bool:
        return self._has_a_later_bare_date(edit) and self._new_days[_day_in(edit.new)] >= _FEWEST_WITH_BUILD_DATE

    @cached_property
    def _new_days(self) -> Counter[str]:
        return Counter(_day_in(edit.new) for edit in self._edits() if self._has_a_later_bare_date(edit))

    def _has_a_later_bare_date(self, edit: Edit) -> bool:
        """The date of an event is not that of a build if it is still to come, or has a label such as "When"."""
        (old, _, old_words), (new, _, new_words) = edit.old.byline.partition("."), edit.new.byline.partition(".")
        return old_words == new_words and "" < old < new and _day_in(edit.new) <= self._today

    def _with_only_shared_links(self) -> Iterator[str]:
        """Those in which only links, the title or a version changed, and by the same words as in most others."""
        alike: defaultdict[int, list[str]] = defaultdict(list)
        examples: dict[int, bytes] = {}
        for edit in self._edits():
            old, new = edit.old, edit.new
            has_same_text = old.links and old.content[:UNLINKED_DIGITS] == new.content[:UNLINKED_DIGITS]
            if has_same_text and (old.byline == new.byline or self._has_build_date(edit)):
                with suppress(ValueError):  # from a damaged entry
                    alike[change := (int(new.links, 16) - int(old.links, 16)) % LINKS_MODULUS].append(edit.url)
                    examples.setdefault(change, edit.path)
        for change, urls in alike.items():
            if (
                change
                and len(urls) > 1
                and not (len(urls) >= _FEWEST_IN_A_SITE and self._links_a_price(examples[change]))
            ):
                self._counts.like_a_template += len(urls)
                yield from self._widespread(urls)

    def _links_a_price(self, path: bytes) -> bool:
        from fsmap.pages.fingerprint.dated_lines import MONEY
        from fsmap.pages.html import gathered_from  # which loads the parser

        if (markup := self._site.markup_at(path)) is None:
            return True
        parts = gathered_from(markup, path, self._site.wanted.selectors).parts
        return any(map(MONEY.search, (*parts["title"], *parts["linked"])))

    def _with_only_added_lines(self, excused: set[str]) -> Iterator[str]:
        if not (suspects := set(self._widespread([edit.url for edit in self._edits() if edit.url not in excused]))):
            return
        from fsmap.pages.fingerprint.added_lines import LARGEST_SAMPLE, added_lines, is_same_without
        from fsmap.pages.fingerprint.writing import has_a_sentence

        edits = (edit for edit in self._edits() if edit.url in suspects)
        pages = filter(None, map(self._read, islice(edits, 0, None, max(len(suspects) // _SAMPLES, 1))))
        samples, selectors = [page for page in pages if len(page.markup) <= LARGEST_SAMPLE], self._site.wanted.selectors
        if not (added := added_lines(samples, selectors)):
            return
        read = ((edit.url, self._read(edit)) for edit in self._edits() if edit.url in suspects)
        urls = [url for url, page in read if page and any(is_same_without(lines, page, selectors) for lines in added)]
        self._counts.like_a_template += len(urls)
        # An author may well put the same sentence, such as a warning, into each page of a folder.
        has_sentence = any(has_a_sentence(line.wording, 3) for lines in added for line in lines)
        yield from self._widespread(urls, in_folders=not has_sentence)

    def _read(self, edit: Edit) -> "Sample | None":
        from fsmap.pages.fingerprint.added_lines import Sample

        markup = self._site.markup_at(edit.path)
        version = self._site.wanted.selectors.version_of(edit.old.method) or LATEST_FORMAT
        return None if markup is None else Sample(markup, edit.path, edit.old, version)

    def _widespread(self, urls: list[str], in_folders: bool = True) -> list[str]:
        """Those of `urls` that, with the others, are many and most of the site or of a folder."""
        if len(urls) < _FEWEST_IN_A_SITE:
            return []
        base = self._site.settings.base_url
        pages = Counter(folder for url in urls for folder in folders_of(url, base)) if in_folders else Counter()
        many = {folder: count for folder, count in pages.items() if count >= _FEWEST_IN_A_FOLDER}
        folders = self._most_of(Counter(many | {WHOLE_SITE: len(urls)}))
        return [url for url in urls if not folders.isdisjoint(folders_of(url, base))]


def _day_in(fingerprint: Fingerprint) -> str:
    return fingerprint.byline.partition(".")[0][:_DAY_DIGITS]
