"""Works out what the way a site is served means for its files: which of them a visitor cannot get."""

import os
import stat
from contextlib import suppress

from fsmap.guess.built_site import BuiltSite
from fsmap.guess.checkout import Repository
from fsmap.guess.files import Files, Table
from fsmap.history.committed import is_tracked
from fsmap.settings import Settings
from fsmap.settings.ci import is_in_ci
from fsmap.standards.urls import host_of

OWN_SERVERS = (None, "apache", "nginx", "none")  # as the host. The others take uploads


def with_serving_traits(settings: Settings, built: BuiltSite, repository: Repository, is_hook: bool) -> Settings:
    """The hook sees only what git tracks, so it has no use for modes or for .gitignore."""
    if _is_run_through_jekyll(settings, built, repository):
        config = Files().table(built.root / "_config.yml") or Table()
        includes = tuple(each.text.strip("/") for each in config["include"].each() if each.text)
        settings = settings.with_traits(is_run_through_jekyll=True, jekyll_includes=includes)
    if is_hook:
        return settings
    server_group = _server_group(settings, built)
    is_deployed = repository.tracks_pages and (
        _is_on_github_pages(settings) or is_tracked(settings.out_folder / settings.entry_name)
    )
    checkout = repository.checkout(is_deployed) if is_deployed or server_group is not None else None
    return settings.with_traits(server_group=server_group, checkout=checkout)


def _is_on_github_pages(settings: Settings) -> bool:
    has_its_domain = host_of(settings.base_url).endswith(".github.io")
    return settings.host == "github" or (has_its_domain and not settings.is_given("host"))


def _is_run_through_jekyll(settings: Settings, built: BuiltSite, repository: Repository) -> bool:
    """GitHub Pages runs Jekyll on a branch that it serves. What a workflow builds and uploads, it serves as it is."""
    is_uploaded = settings.traits.sources is not None and not repository.tracks_pages
    return _is_on_github_pages(settings) and not is_uploaded and not os.path.lexists(built.root / ".nojekyll")


def _server_group(settings: Settings, built: BuiltSite) -> int | None:
    """Return the home page's group, if this is a server's own docroot and everyone may read that page."""
    is_docroot = settings.host in OWN_SERVERS and settings.traits.sources is None and not is_in_ci()
    if is_docroot and built.home_page and os.name == "posix":
        with suppress(OSError):
            status = built.home_page.stat()
            return status.st_gid if status.st_mode & stat.S_IROTH else None
    return None
