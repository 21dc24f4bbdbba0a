"""Builds the wheel, the source package, and this system's self-contained program and npm packages, in dist/.

`make dist` runs this with a Python that it has just set up. fsmap is installed into that Python, and the two together
become the program.
"""

import json
import os
import platform
import shutil
import stat
import subprocess
import sys
import sysconfig
import tarfile
from importlib.metadata import distributions
from pathlib import Path

from release.project import (
    DIST,
    NPM_LAUNCHER,
    NPM_LAUNCHER_NAME,
    PROJECT,
    REPOSITORY,
    SYSTEMS,
    TOP,
    VERSION,
    WHEEL,
    archive_of,
    npm_file_of,
    npm_name_of,
)

OLDEST_GLIBC = (2, 28)
WORK = TOP / "build/dist"

_NODE_CPU_NAMES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
_UNUSED_MODULES = ("readline", "_curses", "tkinter", "setuptools", "pydantic.mypy", "pydantic.v1.mypy")
_NPM_FIELDS = {
    "version": VERSION,
    "license": PROJECT["license"],
    "homepage": REPOSITORY,
    "repository": {"type": "git", "url": f"git+{REPOSITORY}.git"},
}


def main() -> None:
    for folder in (DIST, WORK):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    _python("uv", "build", "--quiet", "--no-create-gitignore", "--out-dir", DIST, TOP)
    install(DIST / WHEEL)
    program = freeze()
    if sys.platform == "linux":
        check_glibc(program)
    system = this_system()
    pack_archive(program, system)
    pack_npm_program(program, system)
    pack_npm_launcher()
    print("Wrote in dist:", *sorted(os.listdir(DIST)))


def this_system() -> str:
    """Return Node's name for this operating system and processor, like linux-x64."""
    cpu = platform.machine().lower()
    return f"{sys.platform}-{_NODE_CPU_NAMES.get(cpu, cpu)}"


def install(wheel: Path) -> None:
    """Install fsmap and PyInstaller into the Python that runs this script."""
    options = [f"--python={sys.executable}", "--reinstall-package=fsmap", f"--group={TOP / 'pyproject.toml'}:frozen"]
    if sys.platform == "linux":
        # Otherwise uv would choose wheels for this machine's glibc, which may be newer than a user's.
        major, minor = OLDEST_GLIBC
        options.append(f"--python-platform={platform.machine()}-manylinux_{major}_{minor}")
    _python("uv", "pip", "install", "--quiet", *options, wheel)


def freeze() -> Path:
    """Pack Python and fsmap into a program, and return its folder.

    The program is a folder because a single file would have to unpack itself at every start.
    """
    options = [
        "--log-level=WARN",
        "--name=fsmap",
        "--noupx",
        f"--distpath={WORK / 'frozen'}",
        f"--workpath={WORK / 'work'}",
        f"--specpath={WORK}",
        # fsmap imports some of its modules by name, and reads its own source to notice an outdated cache.
        "--collect-all=fsmap",
        "--collect-data=language_tags",
        "--collect-data=certifi",
    ]
    options += [f"--exclude-module={name}" for name in _UNUSED_MODULES]
    if sys.platform == "linux":
        options.append("--strip")
    _python("PyInstaller", *options, TOP / "release/program.py")

    # Copying turns symbolic links into files. npm would drop the links.
    program = WORK / "fsmap"
    shutil.copytree(WORK / "frozen/fsmap", program)
    shutil.copy(TOP / "LICENSE", program)
    _copy_conda_licences(program)
    _copy_python_licences(program)
    return program


def _copy_python_licences(program: Path) -> None:
    """Copy the licence of each installed Python package into the program's folder."""
    for package in distributions(path=[sysconfig.get_path("purelib")]):
        target = program / "licences" / package.name
        for file in package.files or ():
            is_metadata = ".dist-info" in file.parts[0]
            is_licence = "LICEN" in str(file).upper() or "COPYING" in str(file).upper()
            if is_metadata and is_licence:
                target.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(str(file.locate()), target / file.name)


def _copy_conda_licences(program: Path) -> None:
    """Copy the licence of each conda package, such as Python or OpenSSL, that has a file in the program."""
    packed_names = {file.name for file in program.rglob("*")}
    for record_file in Path(sys.prefix).glob("conda-meta/*.json"):
        record = json.loads(record_file.read_bytes())
        licences = Path(record["extracted_package_dir"], "info/licenses")
        is_packed = any(Path(file).name in packed_names for file in record["files"])
        if is_packed and licences.is_dir():
            shutil.copytree(licences, program / "licences" / record["name"], dirs_exist_ok=True)


def check_glibc(program: Path) -> None:
    """Exit if the program would not start on the oldest glibc that fsmap supports."""
    too_new = too_new_for(OLDEST_GLIBC, program)
    if too_new:
        sys.exit(
            f"These need too new a glibc: {', '.join(too_new)}. Add conda-forge's builds to `dist` in the Makefile."
        )


def too_new_for(glibc: tuple[int, ...], folder: Path) -> list[str]:
    """Return the programs and libraries in the folder that need a newer glibc, each with the version that it needs."""
    too_new = []
    for file in sorted(folder.rglob("*")):
        if not file.is_file():
            continue
        for version in _glibc_versions_needed(file):
            if _is_newer(version, glibc):
                too_new.append(f"{file.name} ({version})")
    return too_new


def _is_newer(version: str, glibc: tuple[int, ...]) -> bool:
    # A version with a name and no number, like ABI_DT_RELR, is found only in recent releases of glibc.
    if not version[0].isdigit():
        return True
    numbers = tuple(int(number) for number in version.split("."))
    return numbers > glibc


def _glibc_versions_needed(file: Path) -> list[str]:
    """Return the glibc versions that a program or library asks for. Any other kind of file asks for none."""
    # The publishing job imports this module too, and does not have pyelftools.
    from elftools.elf.elffile import ELFFile
    from elftools.elf.gnuversions import GNUVerNeedSection

    names = []
    with file.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return []
        for section in ELFFile(stream).iter_sections():
            if isinstance(section, GNUVerNeedSection):
                for _library, versions in section.iter_versions():
                    names += [version.name for version in versions]
    return [name.removeprefix("GLIBC_") for name in names if name.startswith("GLIBC_")]


def pack_archive(program: Path, system: str) -> None:
    """Write the archive that users download from the release's page."""
    archive = DIST / archive_of(system)
    if archive.suffix == ".zip":
        shutil.make_archive(str(archive.with_suffix("")), "zip", program.parent, program.name)
    else:
        _tar(archive, {program.name: program})


def pack_npm_program(program: Path, system: str) -> None:
    """Write the npm package that holds the program for this system."""
    os_name, _, cpu = system.partition("-")
    manifest: dict[str, object] = {
        "name": npm_name_of(system),
        "description": f"The fsmap program for {system}. The package fsmap installs and runs it.",
        "os": [os_name],
        "cpu": [cpu],
        "preferUnplugged": True,  # Yarn would otherwise keep it zipped, where it cannot run.
    }
    if os_name == "linux":
        manifest["libc"] = ["glibc"]
    _pack_npm(DIST / npm_file_of(system), manifest, {"program": program})


def pack_npm_launcher() -> None:
    """Write the npm package that users install.

    It depends only on the programs that are in dist/, since `npm ci` fails on a dependency that exists nowhere.
    """
    systems = [system for system in {*SYSTEMS, this_system()} if (DIST / npm_file_of(system)).exists()]
    manifest = {
        "name": NPM_LAUNCHER_NAME,
        "description": PROJECT["description"],
        "keywords": PROJECT["keywords"],
        "bin": {"fsmap": "fsmap.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {npm_name_of(system): VERSION for system in sorted(systems)},
    }
    files = {"fsmap.js": TOP / "release/npm/fsmap.js", "README.md": TOP / "README.md", "LICENSE": TOP / "LICENSE"}
    _pack_npm(DIST / NPM_LAUNCHER, manifest, files)


def pack_npm_trial(version: str) -> Path:
    """Write an empty npm package with the launcher's name, and return its path."""
    archive = WORK / "trial.tgz"
    description = "An empty package that tests the release job's login. Do not approve it."
    _pack_npm(archive, {"name": NPM_LAUNCHER_NAME, "version": version, "description": description}, {})
    return archive


def _pack_npm(archive: Path, manifest: dict[str, object], files: dict[str, Path]) -> None:
    """Write an npm package with this package.json. `files` maps each name in the package to its source."""
    WORK.mkdir(parents=True, exist_ok=True)
    manifest_file = WORK / "package.json"
    manifest_file.write_text(json.dumps(_NPM_FIELDS | manifest, indent=2) + "\n")
    contents = {"package/package.json": manifest_file}
    for name, file in files.items():
        contents[f"package/{name}"] = file
    _tar(archive, contents)


def _tar(archive: Path, files: dict[str, Path]) -> None:
    """Write a .tar.gz file. `files` maps each name in the archive to its source."""
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        for name, file in files.items():
            tar.add(file, name, filter=_make_readable_by_anyone)


def _make_readable_by_anyone(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Replace the build machine's owner and permissions with neutral ones."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    is_executable = entry.mode & stat.S_IXUSR
    entry.mode = 0o755 if is_executable else 0o644
    return entry


def _python(module: str, *arguments: str | Path) -> None:
    """Run a Python module as a command.

    It runs where it cannot import the checkout, so that the program is made from the wheel. This Python's own shared
    libraries come first on the search path, so that those are packed and not the system's.
    """
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if sys.platform == "linux":
        environment["LD_LIBRARY_PATH"] = os.path.join(sys.prefix, "lib")
    elif sys.platform == "win32":
        environment["PATH"] = os.pathsep.join([os.path.join(sys.prefix, "Library", "bin"), environment["PATH"]])
    subprocess.run([sys.executable, "-m", module, *arguments], cwd=WORK, env=environment, check=True)


if __name__ == "__main__":
    main()
