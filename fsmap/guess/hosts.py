"""Works out which host a project is for, from files that are signs of a host and from the site's domain."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fsmap.guess.built_site import NO_BASE, shallowest_folders
from fsmap.guess.files import Files
from fsmap.hosts.files import NO_RULE_APPLIES
from fsmap.hosts.host import HostConfig, host_named
from fsmap.scan.rulefiles import Where, files_by_path
from fsmap.scan.tally import Tally
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.settings.types import HOST_NAMES
from fsmap.standards.urls import host_of
from fsmap.system import shortcuts

_HOSTS_BY_DOMAIN = {
    "github.io": "github",
    "gitlab.io": "gitlab",
    "netlify.app": "netlify",
    "pages.dev": "cloudflare",
    "apache.org": "apache",
}

# These are the file names of each host's signs. Importing every host's module would take a tenth of a small build, so
# a host that is listed here is imported only if one of its files exists.
SIGN_NAMES = {
    "apache": (),
    "nginx": (),
    "vercel": ("vercel.json", "vercel.toml", "vercel.ts"),
    "firebase": ("firebase.json",),
    "netlify": ("netlify.toml",),
    "cloudflare": ("wrangler.json", "wrangler.jsonc", "wrangler.toml", ".assetsignore"),
    "azure": ("staticwebapp.config.json",),
    "gitlab": (".gitlab-ci.yml",),
    "github": ("CNAME",),
    "none": (),
}


class FoundHost(NamedTuple):
    name: str  # for `--host`
    title: str
    sign: str  # the file or the domain that shows it
    is_sure: bool
    published: list[Path]  # the folders that the host serves, according to its settings


def find_hosts(files: Files, folder: Path, root: Path | None = None) -> list[FoundHost]:
    """Return the hosts that have a telltale file in `folder`, such as netlify.toml, the likeliest first.

    `root` chooses the site, if a host's settings describe several.
    """
    hosts = []
    for name in HOST_NAMES:
        if shortcuts.ENABLED and _surely_has_no_sign(name, folder):
            continue
        host = host_named(name)
        for sign in host.signs:
            file = folder / sign.name
            if os.path.lexists(file) and re.search(sign.regex, files.text(file)):
                config = _read_config(files, name, folder, root or folder)
                if file not in files.warnings:
                    published = [folder / path for path in config.published_folders]
                    hosts.append(FoundHost(name, host.title, str(file), not sign.is_weak, published))
                break
    return hosts


def hosts_by_address(base: str) -> list[FoundHost]:
    """Return a list of the one host whose domain the site is on, like GitHub for `NAME.github.io`, or else []."""
    domain = host_of(base).partition(".")[2]
    name = _HOSTS_BY_DOMAIN.get(domain)
    if not name:
        return []
    return [FoundHost(name, host_named(name).title, f"the {domain} domain", False, [])]


def has_other_rule_files(root: Path, name: str) -> bool:
    """Return whether the root has rule files, such as .htaccess, that the host `name` does not use.

    A build reads those files while no host is set, so guessing this host would turn them off.
    """
    unnamed = host_named(None)
    named = host_named(name)
    if any(os.path.lexists(root / file) for file in unnamed.root_files if file not in named.root_files):
        return True
    in_any_folder = set(unnamed.folder_files) - set(named.folder_files)
    if not in_any_folder:
        return False
    return any(not in_any_folder.isdisjoint(names) for _, names in shallowest_folders(root))


def _surely_has_no_sign(name: str, folder: Path) -> bool:
    return name in SIGN_NAMES and not any(os.path.lexists(folder / file) for file in SIGN_NAMES[name])


def _read_config(files: Files, name: str, folder: Path, root: Path) -> HostConfig:
    """Read a host's settings files as a build does, and record a warning for each that cannot be parsed."""
    host = host_named(name)
    settings = Settings(root=root, base_url=NO_BASE, host=name).with_folder(folder)
    inputs = [wanted for wanted in host.inputs(settings) if wanted.where is Where.PATH]
    tally = Tally()
    config = host.read(host.files_among(files_by_path(inputs, Tree(()))), settings, tally)
    for warning in tally.warnings:
        for place in warning.places:  # Each has the form "FILE:LINE (PROBLEM)".
            if NO_RULE_APPLIES in place:
                problem = place.partition(" (")[2].removesuffix(")")
                files.warn(Path(place.partition(":")[0]), f"It cannot be parsed ({problem}).")
    return config
