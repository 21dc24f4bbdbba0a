"""Recognises pages that another program added to a generated site, such as an API reference."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import chain

from fsmap.guess.built_site import spread_sample
from fsmap.guess.marks import Marks, marks_in
from fsmap.scan.tree import folders_down_to
from fsmap.site.site import Site
from fsmap.standards.urls import resolve

_SAMPLED_LISTED = 20
_SAMPLED_IN_A_FOLDER = 5


class OtherPrograms:
    """Compares unlisted pages with the generator's own, by their generator tags, style sheets and scripts."""

    def __init__(self, site: Site, listed: list[bytes], left_out: Iterable[bytes]) -> None:
        """Take the pages that are `listed` in the generator's sitemap, and those that it `left_out`."""
        self._site = site
        self._listed = listed
        self._listed_folders = set(chain.from_iterable(map(folders_down_to, listed)))
        self._pages_under: dict[bytes, list[bytes]] = defaultdict(list)
        for path in sorted(left_out):
            folders = self._unlisted_folders_above(path)
            if folders:
                self._pages_under[folders[0]].append(path)
        self._is_other_programs_folder = cache(self._check_folder)

    def made(self, path: bytes) -> bool:
        """Return whether a program other than the site's generator made this page."""
        folders = self._unlisted_folders_above(path)
        # A folder with a sitemap of its own was built as a site of its own.
        if any(self._site.tree.is_file(folder + b"sitemap.xml") for folder in folders):
            return True
        if folders and self._is_other_programs_folder(folders[0]):
            return True
        programs = self._marks(path).programs
        return bool(programs) and programs.isdisjoint(self._own_programs)

    def _unlisted_folders_above(self, path: bytes) -> list[bytes]:
        """Return the folders above a page in which the sitemap lists nothing, the outermost first."""
        return [folder for folder in folders_down_to(path) if folder not in self._listed_folders]

    def _check_folder(self, folder: bytes) -> bool:
        """Return whether the pages in an unlisted folder look as though another program made them."""
        pages = self._pages_under[folder]
        if len(pages) < 2:  # A single page with a look of its own is more likely a hidden landing page.
            return False
        features: set[str] = set()
        for path in spread_sample(pages, _SAMPLED_IN_A_FOLDER):
            features |= self._features(path)
        if not features.isdisjoint(self._own_features):
            return False
        site_has_one_look = any(count > len(self._listed_sample) / 2 for count in self._own_features.values())
        has_own_assets = any(feature.startswith(self._site.addresses.url(folder)) for feature in features)
        return site_has_one_look or has_own_assets

    def _features(self, path: bytes) -> set[str]:
        """Return the programs that the page names, and the URLs of its assets within the site."""
        marks = self._marks(path)
        addresses = self._site.addresses
        urls = [resolve(asset, addresses.url(path)) for asset in marks.assets]
        return marks.programs | {url.partition("?")[0] for url in urls if url and url.startswith(addresses.origin)}

    def _marks(self, path: bytes) -> Marks:
        return marks_in(self._site.tree.real(path))

    @cached_property
    def _listed_sample(self) -> list[bytes]:
        return spread_sample(self._listed, _SAMPLED_LISTED)

    @cached_property
    def _own_features(self) -> Counter[str]:
        """Count how many of the sampled listed pages have each feature."""
        return Counter(chain.from_iterable(map(self._features, self._listed_sample)))

    @cached_property
    def _own_programs(self) -> set[str]:
        return {self._site.settings.traits.generator.lower(), *self._own_features}
