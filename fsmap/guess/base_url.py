"""Where the site is served, by each thing in the project that says so."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.guess.built_site import NO_BASE, BuiltSite
from fsmap.guess.files import Table
from fsmap.guess.project import Project, is_same
from fsmap.history.foreign import is_written_with
from fsmap.settings import Settings
from fsmap.settings.ci import preview_hosts
from fsmap.settings.model import SettingError
from fsmap.settings.worked_out import Guess
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import fetch
from fsmap.standards.robots_txt import ROBOTS_FILE
from fsmap.standards.urls import host_of, origin_of
from fsmap.system.git import Git

CANONICALS = "the pages' canonical links"
LINKS = "the pages' links to each other"
_LOCAL_HOST = re.compile(r"(.+\.)?localhost|.+\.local|(127|10|192\.168|0\.0\.0)(\.\d+)+|::1?")
_TEMPLATES_URL = re.compile(r"https?://((www\.)?example\.(com|org|net)/|your-?(\w+-)?(site|domain|website)\..*)")
_GITHUB_REMOTE = re.compile(r".*\bgithub\.com[:/]([\w-]+)/([\w.-]+?)(?:\.git)?/?")
_ASF_FILE = ".asf.yaml"


class Claim(NamedTuple):
    url: str
    source: str
    is_of_sitemap: bool = False

    @property
    def is_stand_in(self) -> bool:
        """A dev server's address, or the one that a template came with. No template comes with a CNAME."""
        is_templates = _TEMPLATES_URL.fullmatch(self.url) and not self.source.endswith("CNAME")
        return bool(is_templates or _LOCAL_HOST.fullmatch(urlsplit(self.url).hostname or ""))


def checked_base_url(text: str) -> str:
    """As a build would take it. Raises SettingError."""
    return Settings(root=".", base_url=text).base_url


def guess_base_url(claims: list[Claim], project: Project, built: BuiltSite) -> Guess | None:
    """Choose the most trustworthy claim. In a preview deploy, the live site's address comes before the preview's."""
    published = [claim for claim in claims if not claim.is_stand_in]
    live = [claim for claim in published if host_of(claim.url) not in preview_hosts()]
    best = next(iter(live or published), None) or claim_by_remote(project, built)
    if best is None:
        return None
    return Guess("base-url", best.url, f"from {best.source}", conflict_with(best.url, live, built))


def find_claims(project: Project, built: BuiltSite) -> list[Claim]:
    """Return the address that each source gives, the most trustworthy first."""
    claims = []
    for claim in _said(project, built):
        try:
            claims.append(claim._replace(url=_with_known_scheme(checked_base_url(claim.url))))
        except SettingError:
            problem = f"{claim.url!r} is not a site's address."
            project.files.warnings[Path(claim.source)] = messages.INIT_UNREAD_FILE(source=claim.source, problem=problem)
    return sorted(claims, key=lambda claim: claim.is_of_sitemap and _is_contradicted(claim, claims))


def _with_known_scheme(url: str) -> str:
    """GitHub serves every github.io site over HTTPS, whatever the old links in its pages say."""
    return url.replace("http://", "https://", 1) if host_of(url).endswith(".github.io") else url


def _is_contradicted(claim: Claim, claims: list[Claim]) -> bool:
    """Return whether nothing else agrees with it, while two others agree with each other or one has a shorter address.

    sphinx-sitemap, for one, adds a language to the base path, with or without a slash between them. robots.txt says
    only where the sitemap lies.
    """
    others = [each.url for each in claims if each != claim and not each.is_stand_in and ROBOTS_FILE not in each.source]
    if claim.url in others:
        return False
    return any(others.count(url) > 1 or _extends(claim.url, url) for url in others)


def _extends(url: str, shorter: str) -> bool:
    return origin_of(url) == origin_of(shorter) and url.startswith(shorter.removesuffix("/"))


def conflict_with(url: str, claims: list[Claim], built: BuiltSite) -> str:
    """What speaks against this base URL. Canonical links that do are a warning of the build's."""
    others = [claim for claim in claims if claim.url != url and claim.source != CANONICALS]
    links = [link for link in built.links(url) if origin_of(link) == origin_of(url)]
    if (
        len(set(links)) > 2
        and (base := built.base_of(links))
        and base != url
        and all(base != each.url for each in others)
    ):
        others.append(Claim(base, LINKS))
    said = ", and from ".join(f"{claim.source}, {claim.url}" for claim in others)
    return f"The base URL differs from {said}. Check which is right." if others else ""


def _said(project: Project, built: BuiltSite) -> Iterator[Claim]:
    root = built.root
    for file in dict.fromkeys([root / "CNAME", project.folder / "CNAME"]):
        if domain := project.files.text(file).strip().partition("\n")[0].strip():
            yield Claim(domain if "://" in domain else f"https://{domain}", str(file))
    own, is_own_current = _claim_by_own_sitemap(built)
    if built.sitemap and built.base_of_sitemap:
        yield Claim(built.base_of_sitemap, str(built.sitemap.location), is_of_sitemap=True)
    elif own and is_own_current:  # it stands where the generator's stood, so a second build comes to the same address
        yield own
    if base := built.base_of_canonicals():
        yield Claim(base, CANONICALS)
    if base := built.base_of_links():
        yield Claim(base, LINKS)
    if (generator := project.generator_of(root)) and generator.url.strip("/"):
        yield Claim(generator.url, generator.url_source)
    if own and not is_own_current:
        yield own
    if sitemaps := project.files.robots(root / ROBOTS_FILE).sitemaps:
        yield Claim(_base_of_sitemap(next(iter(sitemaps)), root), f"the Sitemap line in {root / ROBOTS_FILE}")


def _claim_by_own_sitemap(built: BuiltSite) -> tuple[Claim | None, bool]:
    """Return the address in fsmap's own sitemap, and whether that is as new as the home page."""
    file = built.root / built.entry_name
    with suppress(FsmapError):
        fetched = fetch(file)
        if marker := marker_in(fetched.data):
            is_current = not built.home_page or is_written_with(fetched.written, built.home_page)
            return Claim(marker.base, str(file), is_of_sitemap=True), is_current
    return None, False


def claim_by_remote(project: Project, built: BuiltSite) -> Claim | None:
    """The address that a repository on GitHub gets by its name, if there is a sign that the site is served there."""
    try:
        remote = _GITHUB_REMOTE.fullmatch(os.fsdecode(Git(project.folder).line("config", "remote.origin.url")))
    except FsmapError:
        return None
    if not remote:
        return None
    host, repository = f"{remote[1].lower()}.github.io", remote[2]
    source = "the git remote, as GitHub Pages would serve it"
    if repository.lower() == host:
        return Claim(f"https://{host}/", source)
    claim = Claim(f"https://{host}/{repository}/", source)
    if publish := (project.files.table(project.folder / _ASF_FILE) or Table())[
        "publish"
    ].data:  # by the Apache Software Foundation
        name = repository.removeprefix("incubator-").partition("-")[0]
        claim = Claim(f"https://{name}.apache.org/", f"the git remote and {_ASF_FILE}")
        is_plausible = isinstance(publish, dict) and not publish.keys() & {"subdir", "hostname", "type"}
    elif os.path.exists(built.root / ".nojekyll"):
        return claim
    else:  # without a workflow, GitHub Pages serves only these two folders
        is_served = is_same(built.root, project.folder) or is_same(built.root, project.folder / "docs")
        is_plausible = is_served and not project.hosts
    return claim if is_plausible and _is_mentioned(claim.url, project, built) else None


def _is_mentioned(url: str, project: Project, built: BuiltSite) -> bool:
    texts = [*(project.files.text(project.folder / name) for name in ("README.md", _ASF_FILE)), *built.links(NO_BASE)]
    address = re.escape(url.removeprefix("https:").removesuffix("/"))
    return bool(re.search(rf"{address}(?![\w-])", " ".join(texts), re.IGNORECASE))


def _base_of_sitemap(url: str, root: Path) -> str:
    folder = urlsplit(url).path.rpartition("/")[0]
    is_inside_root = os.path.isdir(root / unquote(folder).lstrip("/"))
    return origin_of(url) + ("" if is_inside_root else folder)
