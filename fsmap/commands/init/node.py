"""Gives the steps that add fsmap to a project's package.json."""

import json
import os
import re
from pathlib import Path

from fsmap.commands.init.step import PURPOSE, Step
from fsmap.guess.files import Files, Table
from fsmap.guess.generators import SiteGenerator

# These may build the site, the likeliest first. Where Nuxt has both `generate` and `build`, `build` makes a server.
_BUILD_SCRIPTS = ("vercel-build", "generate", "docs:build", "build")
_RUNS_ONE_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run)? (\S+)")
_ADD_COMMAND_BY_LOCK_FILE = {
    "pnpm-lock.yaml": "pnpm add --save-dev",
    "yarn.lock": "yarn add --dev",
    "bun.lock": "bun add --dev",
}
_UNTIL_PUBLISHED = "until it is on npm, give the .tgz files from `make dist` in place of its name"


class Package:
    """The package.json in the working folder. If there is none, it reads as empty."""

    def __init__(self, files: Files) -> None:
        self._table = files.table(Path("package.json")) or Table()
        self._scripts = self._table["scripts"]

    @property
    def exists(self) -> bool:
        return self._table.data is not None

    @property
    def build_scripts(self) -> list[str]:
        """The names of the scripts that may build the site, the likeliest first."""
        return [name for name in _BUILD_SCRIPTS if self._scripts[name].text]

    def script_that_runs(self, generator: SiteGenerator) -> str | None:
        program = generator.command.removeprefix("npx ").removeprefix("bundle exec ")
        for name in self.build_scripts:
            if program in self._scripts[name].text:
                return name
        return None

    def script_run_by(self, command: str) -> str | None:
        """Return the script's name if the command does nothing but run one, as `npm run build` does."""
        match = _RUNS_ONE_SCRIPT.fullmatch(command)
        if match and self._scripts[match[1]].text:
            return match[1]
        return None

    def steps_to_install(self) -> list[Step]:
        if self._table["dependencies"]["fsmap"].text or self._table["devDependencies"]["fsmap"].text:
            return []
        return [Step(f"Make fsmap a dev dependency ({_UNTIL_PUBLISHED})", [f"{_add_command()} fsmap"])]

    def steps_to_extend(self, script: str) -> list[Step]:
        """Return the steps that install fsmap, and that run it at the end of this script."""
        steps = self.steps_to_install()
        command = self._scripts[script].text
        if "fsmap" not in command + self._scripts[f"post{script}"].text:
            new_command = json.dumps(f"{command} && fsmap build", ensure_ascii=False)
            steps.append(Step(f"{PURPOSE}, set this among the scripts in package.json", [f'"{script}": {new_command}']))
        return steps


def _add_command() -> str:
    for lock_file, command in _ADD_COMMAND_BY_LOCK_FILE.items():
        if os.path.exists(lock_file):
            return command
    return "npm install --save-dev"
