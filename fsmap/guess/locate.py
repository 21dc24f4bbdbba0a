"""Works out where a site is: its root, its base URL and its host."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import UsageError
from fsmap.guess.base_url import Claim, find_claims, guess_base_url
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.deployed import deployed_root
from fsmap.guess.project import Project
from fsmap.settings import Settings
from fsmap.settings.loading import HOW_TO_GIVE, PYPROJECT, SETTINGS_FILE, file_in_variable, load_settings
from fsmap.settings.worked_out import Guess
from fsmap.system.progress import Say


class NotFoundError(UsageError):
    """The root or the base URL is not given, and fsmap cannot work it out."""

    def __init__(self, field: str, problem: str = "") -> None:
        super().__init__(f"{HOW_TO_GIVE[field]} {problem}".strip())
        self.field = field
        self.problem = problem


class SettingsSource(NamedTuple):
    """Holds the places where a command's settings are given, for a command that may need to load them again."""

    flags: Mapping[str, object]
    file: Path | None
    defaults: Mapping[str, object]

    def load(self, say: Say | None = None) -> Settings:
        return locate(load_settings(self.flags, self.file, say, **self.defaults), say)

    def files(self) -> list[Path]:
        """Return the files that the settings are read from, or would be if they existed."""
        named = self.file or file_in_variable()
        if named:
            return [named]
        folder = load_settings(self.flags, None, None, **self.defaults).folder
        return [folder / SETTINGS_FILE, folder / PYPROJECT]


def locate(settings: Settings, say: Say | None = None) -> Settings:
    """Return the settings with a root, a base URL, and a host if one is known."""
    if settings.traits.is_located:
        return settings
    settings, project = with_root(settings)
    deployed = deployed_root(settings.root, project.folder) or deployed_root(settings.root, settings.folder)
    generator = project.generator_of(settings.root)
    if not settings.base_url:
        settings = _with_base_url(settings, project, deployed or settings.root)
    if not settings.host:
        settings = _with_host(settings, project)
    if deployed:
        settings = _with_deployed_root(settings, deployed, say)
    if generator:
        settings = settings.with_traits(
            generator=generator.name,
            sources=project.folder,
            source_folder=generator.source_folder,
            theme_reads_sitemap=generator.theme_reads_sitemap,
        )
    return settings.with_traits(is_located=True)


def with_root(settings: Settings) -> tuple[Settings, Project]:
    """Return the settings with a root, and the project that the root belongs to."""
    if "root" in settings.model_fields_set:
        return settings, Project.around(settings.root, settings.folder)
    project = Project.read(settings.folder)
    root = project.guess_root()
    if not root:
        raise NotFoundError("root", "Found no folder of HTML pages here.")
    return settings.with_guesses([root]), project


def _with_base_url(settings: Settings, project: Project, root: Path) -> Settings:
    built = BuiltSite(root, entry_name=settings.entry_name)
    claims = find_claims(project, built)
    base_url = guess_base_url(claims, project, built)
    if not base_url:
        raise NotFoundError("base_url", _why_no_base_url(claims))
    return settings.with_guesses([base_url])


def _why_no_base_url(claims: list[Claim]) -> str:
    if claims:
        return f"{claims[0].url}, from {claims[0].source}, is not a published site's URL."
    return "Found nothing that says where the site is served."


def _with_host(settings: Settings, project: Project) -> Settings:
    host = project.host_of(settings.root, settings.base_url)
    if not host:
        return settings
    return settings.with_guesses([Guess("host", host.name, f"from {host.sign}")]).with_folder(project.folder)


def _with_deployed_root(settings: Settings, root: Path, say: Say | None) -> Settings:
    if say:
        say(f"Using {root} as the root, since that is what the host deploys.")
    # A sitemap that was to be written into the root moves with it.
    out = None if settings.out_folder == settings.root else settings.out
    return settings.model_copy(update={"root": root, "out": out})
