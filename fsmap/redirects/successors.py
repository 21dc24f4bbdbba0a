"""Finds the page that a broken address became. It suggests nothing rather than guess.

Pages are named by their stems. Each kind of evidence pairs some of them, and leaves the rest to the weaker kinds.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Protocol

from fsmap.history.old_pages import OldPages
from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint
from fsmap.redirects.likeness import Likeness
from fsmap.redirects.names import Pair, clear_best, groups, name_of, namesakes, near_names, plain, steps_lost
from fsmap.sitemap.format import Entry
from fsmap.standards.urls import folders_above, folders_between, page_key
from fsmap.survey.site import Site

_SURE_FOLDER = 10  # pages that moved with it. Fewer could share their names by chance, so their text is checked
_LIKE, _LIKE_LEAD = 0.5, 0.15
_COPY = 0.8  # the likeness that it takes for a page that was there before
_UNLIKE = 0.1  # below which the text overrules a name


class Successor(NamedTuple):
    url: str  # of a listed page
    evidence: str  # for people, like "the same content"


class Comparison(Protocol):
    """How the site differs from the earlier sitemap. Both have no entries if there is none."""

    def removed(self) -> Iterator[Entry]: ...

    def added(self) -> Iterator[Entry]: ...


class _Page(NamedTuple):
    """A listed one."""

    url: str
    content: str  # its hash, under `content` dates
    is_new: bool


def successors(urls: Collection[str], site: Site, comparison: Comparison, old_pages: OldPages) -> dict[str, Successor]:
    """For those of `urls` that have one. A URL need not be in the earlier sitemap: it may have broken long ago."""
    return _Search(urls, site, comparison, old_pages).run()


class _Search:
    def __init__(self, urls: Collection[str], site: Site, comparison: Comparison, old_pages: OldPages) -> None:
        self._site, self._old_pages = site, old_pages
        self._base_path = site.addresses.base.split("/", 3)[3]
        self._asked = {url: self._stem(url) for url in sorted(urls)}
        self._old_urls = {stem: url for url, stem in self._asked.items()}
        # Removed pages that nobody asks about are paired too: they take their successors, and show what folders moved.
        self._removed = {self._stem(entry.url): _content(entry.fingerprint) for entry in comparison.removed()}
        self._unpaired = dict.fromkeys(chain(self._removed, self._old_urls))
        self._free = dict(self._candidates({self._stem(entry.url) for entry in comparison.added()}))
        self._folders: Counter[Pair] = Counter()  # how many pages went from the one to the other

    def run(self) -> dict[str, Successor]:
        finders: list[tuple[str, Callable[[], Iterable[Pair]]]] = [
            ("another spelling", self._respelt),
            ("the same content", lambda: self._same_content(None)),
            ("the same content", lambda: self._same_content(UNLINKED_DIGITS)),
            ("its folder moved", lambda: self._in_moved_folders(_SURE_FOLDER)),
            ("like text", self._like_text),
            ("its folder moved", lambda: filter(self._may_be_alike, self._in_moved_folders(2))),
            ("the same name", lambda: filter(self._may_be_alike, self._same_name())),
            ("a near name", lambda: filter(self._may_be_alike, self._near_name())),
        ]
        found = {}
        for evidence, find in finders:
            pairs = list(find()) if self._free and not self._unpaired.keys().isdisjoint(self._old_urls) else []
            for old, present in pairs:
                found[old] = Successor(self._free[present].url, evidence)
                self._folders[folders_between(old, present)] += 1
            for old, present in pairs:
                del self._unpaired[old]
                if old in self._removed:
                    self._free.pop(present, None)
        return {url: found[stem] for url, stem in self._asked.items() if stem in found}

    def _candidates(self, added: set[str]) -> Iterator[tuple[str, _Page]]:
        """The listed pages that are new, or have an old one's name or content. The rest would only fill the memory."""
        names = set(map(name_of, self._unpaired))
        contents = {content[:UNLINKED_DIGITS] for content in self._removed.values() if content}
        for batch in self._site.store.batches():
            pages = self._site.pages([batch])
            for url, content in zip(pages.urls, map(_content, pages.fingerprints), strict=True):
                is_new = (stem := self._stem(url)) in added
                if "?" not in url and (is_new or content[:UNLINKED_DIGITS] in contents or name_of(stem) in names):
                    yield stem, _Page(url, content, is_new)

    def _respelt(self) -> Iterator[Pair]:
        for old, present in groups(self._unpaired, self._free, lambda stem: f"/{plain(stem)}"):
            if len(present) == 1:
                yield from ((stem, present[0]) for stem in old)

    def _same_content(self, digits: int | None) -> Iterator[Pair]:
        """The first `digits` of a hash leave out links. Those, or content that other pages have too, need a name."""
        keys = (lambda stem: self._removed.get(stem, "")[:digits]), (lambda stem: self._free[stem].content[:digits])
        for old, present in groups(self._unpaired, self._free, *keys):
            if len(old) == len(present) == 1 and not digits:
                yield old[0], present[0]
            else:
                yield from namesakes(old, filter(self._is_new, present))

    def _in_moved_folders(self, fewest: int) -> Iterator[Pair]:
        """Pages at their places in another folder, to which at least `fewest` went, counting themselves."""
        named = namesakes(self._unpaired, filter(self._is_new, self._free))
        sizes = Counter(folder for stem in self._removed for folder in folders_above(stem)[1:])
        targets = defaultdict(list)
        for (old, new), count in (self._folders + Counter(folders_between(*pair) for pair in named)).items():
            if count >= _SURE_FOLDER or count >= max(fewest, sizes[old] / 2):
                targets[old].append(new)
        for stem in self._unpaired if targets else ():
            for folder in filter(targets.__contains__, folders_above(stem)):
                places = ((new + f"{stem}/".removeprefix(folder)).removesuffix("/") for new in targets[folder])
                if found := [each for each in places if each in self._free and self._is_new(each)]:
                    yield from [(stem, found[0])] if len(found) == 1 else ()
                    break

    def _like_text(self) -> list[Pair]:
        """A page that was there before counts only if it is a copy with the same name, and no new page is alike."""
        scores: dict[Pair, float] = {}
        for url, row in self._likeness.scores.items():
            old = self._asked[url]
            near = {self._stem(each): score for each, score in row.items() if score >= _LIKE - _LIKE_LEAD}
            alike = {stem: score for stem, score in near.items() if stem in self._free}
            new = {(old, stem): score for stem, score in alike.items() if self._is_new(stem)}
            scores |= new or {
                (old, stem): score for stem, score in alike.items() if score >= _COPY and name_of(stem) == name_of(old)
            }
        return clear_best(scores, _LIKE, _LIKE_LEAD)

    def _same_name(self) -> Iterator[Pair]:
        """A number is no name. One that many pages have, like `overview`, needs nearly the same path too."""
        bearers = Counter(map(name_of, self._free))
        for old, present in namesakes(self._unpaired, self._free):
            is_telling = bearers[name_of(old)] == 1 or steps_lost(old, present) <= 1
            # A page that was listed at the same time as the old one is another page.
            if (
                is_telling
                and any(map(str.isalpha, name_of(old)))
                and (self._is_new(present) or old not in self._removed)
            ):
                yield old, present

    def _near_name(self) -> Iterator[Pair]:
        """Within one folder."""
        old, new = filter(self._removed.__contains__, self._unpaired), filter(self._is_new, self._free)
        for group in groups(old, new, lambda stem: stem.rpartition("/")[0] + "/"):
            yield from near_names(*group)

    def _may_be_alike(self, pair: Pair) -> bool:
        likeness = self._likeness.of(self._old_urls.get(pair[0], ""), self._free[pair[1]].url)
        return likeness is None or likeness >= _UNLIKE

    @cached_property
    def _likeness(self) -> Likeness:
        """Of the pages that the cheaper evidence has left. Not all may be read, so the likeliest come first."""
        old = {stem: url for stem, url in self._old_urls.items() if stem in self._unpaired}
        names = set(map(name_of, old))
        present = sorted(self._free, key=lambda stem: (not self._is_new(stem), name_of(stem) not in names))
        return Likeness(old.values(), (self._free[stem].url for stem in present), self._site, self._old_pages)

    def _is_new(self, stem: str) -> bool:
        return self._free[stem].is_new

    def _stem(self, url: str) -> str:
        return page_key("".join(url.partition("?")[0].split("/", 3)[3:]).removeprefix(self._base_path))


def _content(fingerprint: str) -> str:
    return fingerprint and Fingerprint.parse(fingerprint).content
