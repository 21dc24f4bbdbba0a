"""Tells the pages that another program put into a generated site, such as an API reference, from the generator's."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from fsmap.guess.marks import Marks, marks_in
from fsmap.scan.tree import folders_down_to
from fsmap.site.site import Site
from fsmap.standards.urls import resolve

_SAMPLED_LISTED, _SAMPLED_IN_A_FOLDER = 20, 5


class OtherPrograms:
    """A page's maker shows in its generator tag, and in the style sheets and scripts that it loads."""

    def __init__(self, site: Site, listed: list[bytes], left_out: Iterable[bytes]) -> None:
        """`listed` are the pages in the generator's sitemap, and `left_out` are the rest."""
        self._site, self._listed = site, listed
        self._listed_folders = {folder for path in listed for folder in folders_down_to(path)}
        self._pages_under: dict[bytes, list[bytes]] = defaultdict(list)
        for path in sorted(left_out):
            for folder in self._unlisted_folders_above(path)[:1]:
                self._pages_under[folder].append(path)
        self._made_folder = cache(self._has_other_maker)

    def made(self, path: bytes) -> bool:
        folders = self._unlisted_folders_above(path)
        # A folder with a sitemap of its own was built as a site of its own.
        if any(self._site.tree.is_file(folder + b"sitemap.xml") for folder in folders):
            return True
        if folders and self._made_folder(folders[0]):
            return True
        programs = self._marks(path).programs
        return bool(programs) and programs.isdisjoint(self._own_programs)

    def _unlisted_folders_above(self, path: bytes) -> list[bytes]:
        """Return those in which the sitemap has no page, the outermost first."""
        return [folder for folder in folders_down_to(path) if folder not in self._listed_folders]

    def _has_other_maker(self, folder: bytes) -> bool:
        """One page with a look of its own is more likely a hidden landing page, so it takes several."""
        pages = self._pages_under[folder]
        if len(pages) < 2:
            return False
        traits = {trait for path in _sample(pages, _SAMPLED_IN_A_FOLDER) for trait in self._traits(path)}
        if not traits.isdisjoint(self._own_traits):
            return False
        site_has_one_look = any(2 * count > len(self._sample) for count in self._own_traits.values())
        has_own_assets = any(trait.startswith(self._site.addresses.url(folder)) for trait in traits)
        return site_has_one_look or has_own_assets

    def _traits(self, path: bytes) -> set[str]:
        """Return the programs that the page names, and the URLs of its assets within the site."""
        marks, addresses = self._marks(path), self._site.addresses
        urls = [resolve(asset, addresses.url(path)) for asset in marks.assets]
        return marks.programs | {url.partition("?")[0] for url in urls if url and url.startswith(addresses.origin)}

    def _marks(self, path: bytes) -> Marks:
        return marks_in(self._site.tree.real(path))

    @cached_property
    def _sample(self) -> list[bytes]:
        return _sample(self._listed, _SAMPLED_LISTED)

    @cached_property
    def _own_traits(self) -> Counter[str]:
        return Counter(trait for path in self._sample for trait in self._traits(path))

    @cached_property
    def _own_programs(self) -> set[str]:
        return {self._site.settings.traits.generator.lower(), *self._own_traits}


def _sample(paths: list[bytes], size: int) -> list[bytes]:
    return paths[:: len(paths) // size + 1]
