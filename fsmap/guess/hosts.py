"""Which host the project is for, by the signs that each host names. Its files are read as a build reads them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fsmap import messages
from fsmap.guess.built_site import NO_BASE, shallowest_folders
from fsmap.guess.files import Files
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

# Loading every host would take a tenth of a small build. So one that is named here is loaded only if a file has one of
# these names, which are those of its signs.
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
    published: list[Path]  # the folders that its files name


def find_hosts(files: Files, folder: Path, root: Path | None = None) -> list[FoundHost]:
    """Those that have a sign in `folder`, the likeliest first. `root` picks among a host's several sites."""
    found = []
    for name in HOST_NAMES:
        if shortcuts.ENABLED and _surely_has_no_sign(name, folder):
            continue
        host = host_named(name)
        for sign in host.signs:
            if os.path.lexists(file := folder / sign.name) and re.search(sign.regex, files.text(file)):
                config = _read(files, name, folder, root or folder)
                if file in files.warnings:
                    break
                published = [folder / each for each in config.published_folders]
                found.append(FoundHost(name, host.title, str(file), not sign.is_weak, published))
                break
    return found


def hosts_by_address(base: str) -> list[FoundHost]:
    """Return the host whose own domain the site is on, as `NAME.github.io` is on GitHub's."""
    domain = host_of(base).partition(".")[2]
    if not (name := _HOSTS_BY_DOMAIN.get(domain)):
        return []
    return [FoundHost(name, host_named(name).title, f"the address on {domain}", False, [])]


def has_other_rule_files(root: Path, name: str) -> bool:
    """Return whether naming this host would turn off rule files that a build reads while no host is named."""
    unnamed, named = host_named(None), host_named(name)
    if any(os.path.lexists(root / file) for file in unnamed.root_files if file not in named.root_files):
        return True
    in_any_folder = [file for file in unnamed.folder_files if file not in named.folder_files]
    folders = shallowest_folders(root) if in_any_folder else ()
    return any(file in names for _, names in folders for file in in_any_folder)


def _surely_has_no_sign(name: str, folder: Path) -> bool:
    return name in SIGN_NAMES and not any(os.path.lexists(folder / file) for file in SIGN_NAMES[name])


def _read(files: Files, name: str, folder: Path, root: Path) -> HostConfig:
    host, tally = host_named(name), Tally()
    settings = Settings(root=root, base_url=NO_BASE, host=name).found_in(folder)
    beside = (each for each in host.inputs(settings) if each.where is Where.PATH)
    config = host.read(host.files_among(files_by_path(beside, Tree(()))), settings, tally)
    for place in (place for warning in tally.warnings for place in warning.places if "no rule in it counts" in place):
        path, problem = Path(place.partition(":")[0]), place.partition(" (")[2].removesuffix(")")
        files.warnings[path] = messages.INIT_UNREAD_FILE(source=path, problem=f"It cannot be parsed ({problem}).")
    return config
