"""What is left for the user to add to the project's own files."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from fsmap.guess.files import HERE, Table
from fsmap.guess.generators import JEKYLL
from fsmap.guess.project import Project, is_same
from fsmap.settings.loading import SETTINGS_FILE

_SCRIPTS = ("generate", "docs:build", "build")  # in package.json. Where Nuxt has both, `build` makes a server
_ADD_BY_LOCK_FILE = {
    "pnpm-lock.yaml": "pnpm add --save-dev",
    "yarn.lock": "yarn add --dev",
    "bun.lock": "bun add --dev",
}
_UNTIL_PUBLISHED = "until it is on npm, give the .tgz files from `make dist` in place of its name"


def lines_to_add(project: Project, root: Path) -> Iterator[tuple[str, str]]:
    """What each is for, and the line."""
    generator = project.generator_of(root)
    if generator and generator.name == JEKYLL:
        excluded = [each.text for each in (project.files.table(generator.file) or Table())["exclude"].each()]
        if SETTINGS_FILE not in excluded:
            names = json.dumps([*filter(None, excluded), SETTINGS_FILE], ensure_ascii=False)
            yield (
                f"Jekyll would publish {SETTINGS_FILE}. To stop that, set this in {generator.file}",
                f"exclude: {names}",
            )
    package = project.files.table(Path("package.json")) or Table()
    scripts = package["scripts"]
    script = next((name for name in _SCRIPTS if scripts[name].text), None)
    # Where the pages lie among the sources, a build script makes something else, such as a library.
    is_node = generator.command.startswith("npx") if generator else bool(script) and not is_same(root, HERE)
    if is_node and not any(package[kind]["fsmap"].text for kind in ("dependencies", "devDependencies")):
        add = next((line for file, line in _ADD_BY_LOCK_FILE.items() if os.path.exists(file)), "npm install --save-dev")
        yield f"So that the host's machine has fsmap, make it a dev dependency ({_UNTIL_PUBLISHED})", f"{add} fsmap"
    if script and is_node:
        if "fsmap" not in scripts[script].text:
            command = json.dumps(f"{scripts[script].text} && fsmap build", ensure_ascii=False)
            yield "To keep the sitemap true, set this among the scripts in package.json", f'"{script}": {command}'
    elif generator:
        yield (
            "To keep the sitemap true, have the build script run",
            f"{generator.command} && {'npx ' * is_node}fsmap build",
        )
    else:
        yield "To keep the sitemap true, end the build or deploy script with", "fsmap build"
