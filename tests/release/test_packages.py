"""What `make dist` wrote works away from the checkout, with no Python on the PATH."""

import json
import os
import platform
import shutil
import signal
import ssl
import subprocess
import sys
import tarfile
import threading
from http.server import HTTPServer
from pathlib import Path

import pytest

from fsmap.commands.app import COMMANDS
from release.build import OLDEST_GLIBC, this_system, too_new_for
from release.project import DIST, NPM_LAUNCHER, SOURCE, VERSION, WHEEL, archive_of, npm_file_of
from tests.dates.support import blocks, commit, date, init, shell
from tests.end_to_end.generators.projects import check_out
from tests.end_to_end.generators.test_recipes import EXPECTED
from tests.support import BASE, FSMAP, Site, files_in, git, linux_only, page, posix_only, program, wait_until

pytestmark = pytest.mark.installs
SYSTEM = this_system()
NPM_FILES = [DIST / NPM_LAUNCHER, DIST / npm_file_of(SYSTEM)]
QUIET_NPM = {"npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}
# So that no package of the same name in the registry can stand in for ours.
OFFLINE_NPM = QUIET_NPM | {"npm_config_offline": "true"}


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "SSL_CERT"))}
    return kept | {"PATH": ""} | {name: str(value) for name, value in variables.items()}


def call(*command, code=0, cwd=None, **variables):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def fsmap(tmp_path_factory):
    """The unpacked program."""
    assert (DIST / archive_of(SYSTEM)).exists(), "run `make dist` first"
    shutil.unpack_archive(DIST / archive_of(SYSTEM), folder := tmp_path_factory.mktemp("a folder é"))
    return Path(shutil.which("fsmap", path=folder / "fsmap"))


@pytest.fixture(scope="module")
def only_node(tmp_path_factory):
    """The variables of a machine with Node, npm and a shell."""
    if sys.platform == "win32":
        return OFFLINE_NPM | {"PATH": Path(program("node")).parent}
    folder = tmp_path_factory.mktemp("bin")
    for name in ("node", "npm"):
        (folder / name).symlink_to(program(name))
    return OFFLINE_NPM | {"PATH": folder, "npm_config_script_shell": program("sh")}


def install(folder, files):
    """Gives the command that runs the launcher."""
    (folder / "package.json").write_text("{}")
    call(program("npm"), "install", "--save-dev", *files, cwd=folder, PATH=os.environ["PATH"], **OFFLINE_NPM)
    return [program("node"), folder / "node_modules/fsmap/fsmap.js"]


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    return install(tmp_path_factory.mktemp("project"), NPM_FILES)


@pytest.mark.parametrize("package", [WHEEL, SOURCE])
def test_the_python_packages(package, site, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "installed", DIST / package]
    subprocess.run(pip, check=True)
    script = "import fsmap.commands.app as app; print(app.__file__); app.main()"
    done = call(sys.executable, "-c", script, "report", site.add("a.html").root, "-u", BASE, PYTHONPATH="installed")
    assert done.stdout.startswith(str(tmp_path / "installed")) and "1 URL listed" in done.stderr


def test_every_command_is_there(fsmap):
    overview = call(fsmap, "--help").stdout
    assert all(f" {name} " in overview for name in COMMANDS)
    assert call(fsmap, "--version").stdout == f"fsmap {VERSION}\n"


def test_it_holds_the_wheels_sources_by_which_the_cache_is_keyed(fsmap, tmp_path):
    def sources(folder):
        return {file.relative_to(folder): file.read_bytes() for file in (folder / "fsmap").rglob("*.py")}

    shutil.unpack_archive(DIST / WHEEL, tmp_path, "zip")
    assert sources(fsmap.parent / "_internal") == sources(tmp_path) != {}


def test_other_code_gets_another_cache(fsmap, site, tmp_path):
    copy = Path(shutil.copytree(fsmap.parent, tmp_path / "copy"))
    for caches in (1, 2):
        for each in (fsmap, copy / fsmap.name):
            call(each, "build", site.add("a.html").root, "-u", BASE, "--cache-dir", "cache")
        assert len(list(Path("cache").glob("*.sqlite"))) == caches
        (copy / "_internal/fsmap/new.py").write_text("pass")


def test_the_report_and_the_validator(fsmap, site):
    site.add("en/a.html", "de/a.html")
    call(fsmap, "build", site.root, "-u", BASE, "--locales", "en,de")
    assert json.loads(call(fsmap, "validate", site.root / "sitemap.xml", "--json").stdout)["urls"] == 2
    call(fsmap, "report", site.root, "-u", BASE)
    assert "de/a.html" in Path("fsmap-report.html").read_text("utf-8")


def test_workers_give_the_same_bytes(fsmap, site, tmp_path):
    """Links to one large page take long enough to read that workers start."""
    large = site.write("../large.html", page("<b>text</b>" * 20_000))
    for number in range(100):
        (folder := site.root / str(number)).mkdir()
        os.link(large, folder / "a.html")
    flags = ["build", site.root, "-u", BASE, "--lastmod", "content", "--no-cache"]
    subprocess.run([*FSMAP, *flags, "--out", "alone", "--jobs", "1"], check=True)
    with subprocess.Popen([fsmap, *flags, "--out", "shared", "--jobs", "2"], env=environment()) as process:
        if sys.platform == "linux":
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
            wait_until(lambda: len(children.read_text().split()) == 2)
    assert process.returncode == 0
    assert Site(tmp_path / "shared").parts() == Site(tmp_path / "alone").parts()


def test_watch(fsmap, site):
    command = [fsmap, "watch", site.add("a.html").root, "-u", BASE, "--json"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["urls"] == 1
            site.add("b.html")
            wait_until(lambda: site.urls() == ["/a.html", "/b.html"])
        finally:
            process.kill()
        assert b"warning" not in process.stderr.read()  # as there would be if it had to poll


@linux_only
def test_git_runs_with_the_users_libraries(fsmap, site, tmp_path):
    commit(init(site.add("a.html").root), 1)
    spy = Site(tmp_path / "bin").write("git", f'#!/bin/sh\necho "$LD_LIBRARY_PATH" >> {tmp_path}/seen\n')
    spy.write_text(f'{spy.read_text()}exec {program("git")} "$@"\n')
    spy.chmod(0o755)
    call(fsmap, "build", site.root, "-u", BASE, "--lastmod", "git", PATH=spy.parent, LD_LIBRARY_PATH="/own")
    assert site.dates() == {"/a.html": date(1)}
    assert set((tmp_path / "seen").read_text().splitlines()) == {"/own"}


@linux_only
def test_the_check_of_glibc_can_fail(fsmap):
    assert too_new_for(OLDEST_GLIBC, fsmap.parent) == []
    assert any(each.startswith("libpython") for each in too_new_for((2, 5), fsmap.parent))


@linux_only
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x64")
def test_https_on_a_machine_with_only_the_oldest_glibc_and_its_own_certificates(fsmap, site, tmp_path):
    glibc = "sysroot_linux-64={}.{}".format(*OLDEST_GLIBC)
    subprocess.run([program("micromamba"), "create", "-yq", "-p", tmp_path / "conda", "-c", "conda-forge", glibc])
    [libraries] = (tmp_path / "conda").glob("*-conda-linux-gnu/sysroot/lib64")
    machine = Site(tmp_path / "machine")
    shutil.copytree(libraries, machine.root / "lib64", symlinks=True)
    shutil.copy(fsmap.parent / "_internal/libz.so.1", machine.root / "lib64")  # which every distribution has
    shutil.copytree(fsmap.parent, machine.root / "program")
    for name in ("proc", "tmp"):
        (machine.root / name).mkdir()
    machine.add("site/a.html")

    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    call(program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "crt", *subject)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("crt", "key")
    site.add("a.html").build(lastmod="content")
    with HTTPServer(("127.0.0.1", 0), files_in(site.root)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [program("unshare"), "-Urpf", "--mount-proc", f"--root={machine.root}", "/program/fsmap", "build"]
        command += [
            "/site",
            "-u",
            BASE,
            "--lastmod",
            "content",
            "--previous",
            f"https://127.0.0.1:{server.server_port}",
        ]
        assert "certificate verify failed" in call(*command, code=3).stderr
        machine.write("etc/pki/tls/certs/ca-bundle.crt", Path("crt").read_bytes())
        call(*command)
        server.shutdown()
    assert Site(machine.root / "site").parts() == site.parts()
    assert "BEGIN CERTIFICATE" in (fsmap.parent / "_internal/certifi/cacert.pem").read_text("utf-8")


def test_a_node_generators_site_with_only_node(only_node, tmp_path):
    check_out("eleventy", folder := tmp_path / "project")
    (folder / "vendor").mkdir()
    for file in NPM_FILES:
        shutil.copy(file, folder / "vendor")
    npm, path = shutil.which("npm", path=only_node["PATH"]), os.environ["PATH"]
    call(npm, "install", cwd=folder, PATH=path, **QUIET_NPM)  # for a lock file
    _, *arguments, pattern = blocks("install.md", "With npm")[0].split()
    call(npm, *arguments, *folder.glob(pattern), cwd=folder, **only_node)
    call(npm, "run", "build", cwd=folder, **only_node)
    call(npm, "exec", "fsmap", "init", cwd=folder, **only_node)
    manifest = json.loads((folder / "package.json").read_text())
    manifest["scripts"]["build"] += " && fsmap build"
    (folder / "package.json").write_text(json.dumps(manifest))

    shutil.rmtree(folder / "_site")  # and go on as a host would
    call(npm, "ci", cwd=folder, **only_node | {"npm_config_offline": "false"})
    call(npm, "run", "build", cwd=folder, **only_node)
    dates, expected = Site(folder / "_site").dates(), EXPECTED["eleventy"]
    assert sorted(dates) == sorted([expected.beans, expected.peas, *expected.others.split()])
    assert (dates[expected.beans][:10], dates[expected.peas][:10]) == ("2021-03-04", "2022-05-06")
    assert b"fsmap" in (folder / "_site/sitemap.xml").read_bytes()


def test_no_npm_package_has_an_install_script():
    for file in NPM_FILES:
        with tarfile.open(file) as package:
            assert "scripts" not in json.load(package.extractfile("package/package.json"))


def test_arguments_and_exit_codes_pass_through(launcher, tmp_path):
    site = Site(tmp_path / "it's $HOME & %PATH% é").add("a.html")
    assert json.loads(call(*launcher, "build", site.root, "-u", BASE, "--check", "--json", code=1).stdout)["urls"] == 1
    assert "--base-url" in call(*launcher, "build", site.root, code=2).stderr


@posix_only
@pytest.mark.parametrize(
    ("name", "to_group", "code"),
    [("SIGTERM", False, 0), ("SIGINT", False, 130), ("SIGINT", True, 130), ("SIGHUP", False, -1)],
)
def test_signals_pass_through(launcher, site, name, to_group, code):
    command = [*launcher, "watch", site.add("a.html").root, "-u", BASE, "--json", "--quiet"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), start_new_session=True, **pipes) as process:
        process.stdout.readline()
        (os.killpg if to_group else os.kill)(process.pid, signal.Signals[name])
        assert process.communicate(timeout=60)[1].strip() == b""  # which also waits for the program to end
    assert process.returncode == code


@pytest.mark.parametrize(
    ("pretence", "fix"),
    [
        ("", "without --omit=optional"),
        ("Object.defineProperty(process, 'arch', { value: 's390x' })", "with Python 3.11"),
        pytest.param("process.report.getReport = () => ({ header: {} })", "needs glibc", marks=linux_only),
    ],
)
def test_with_no_program_it_says_what_to_do(tmp_path, pretence, fix):
    node, script = install(tmp_path, [DIST / NPM_LAUNCHER])
    (tmp_path / "pretence.js").write_text(pretence)
    assert fix in call(node, "--require", tmp_path / "pretence.js", script, code=3).stderr


@posix_only
def test_husky(tmp_path):
    project = Site(init(tmp_path / "project"))
    project.write("fsmap.toml", f'root = "site"\nbase-url = "{BASE}"')
    project.write(".gitignore", "node_modules")
    install(project.root, NPM_FILES)
    assert shell("npm install --save-dev husky@9 && npx husky", project.root, **QUIET_NPM).returncode == 0
    assert shell(*blocks("hook.md", "With husky"), project.root).returncode == 0
    site, path = Site(project.root / "site"), os.pathsep.join([str(Path(program("node")).parent), os.defpath])
    for edit in (lambda: site.add("a.html", "b.html"), (site.root / "a.html").unlink):
        edit()
        git(project.root, "add", "--all")
        call(program("git"), "commit", "--message=Edit", cwd=project.root, PATH=path)
        assert site.urls() == sorted(f"/{file.name}" for file in site.root.glob("*.html"))
        assert git(project.root, "status", "--porcelain") == ""
