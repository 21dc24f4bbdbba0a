"""The publishing job, with the real npm and uv, against registries on loopback. A script stands in for gh."""

import json
import os
import ssl
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from release import npm_registry
from release.project import REPOSITORY, SOURCE, SYSTEMS, VERSION, WHEEL
from release.publish import FILES, PROGRAM_FILES
from tests.release.registries import HELD, INSTALLABLE, LISTED, NPM_TOKEN, Registries
from tests.support import PROJECT, Site, lacks, posix_only, program

pytestmark = posix_only
PROGRAMS = [f"@fsmap/{system}@{VERSION}" for system in SYSTEMS]
LAUNCHER, TRIAL = f"fsmap@{VERSION}", f"fsmap@{VERSION}-trial"
JOB = {"GITHUB_REF_NAME": f"v{VERSION}", "GITHUB_REPOSITORY": REPOSITORY.removeprefix("https://github.com/")}
# The file `is-draft` exists once there is a release, and `assets` names its files.
GH = """#!/bin/sh
case "$2 $*" in
  view*) cat is-draft ;;
  create*--draft*) [ ! -e is-draft ] && echo true > is-draft ;;
  upload*) [ "$(cat is-draft)" = true ] && echo "$*" > assets ;;
  edit*--draft=false) [ -e assets ] && echo false > is-draft ;;
  *) exit 1 ;;
esac
"""


@pytest.fixture
def dist(project, tmp_path):
    """Fills dist/ with small packages that npm and uv accept."""
    folder = project.add(*(f"dist/{name}" for name in FILES)).root / "dist"

    def pack(archive, name, text):
        with tarfile.open(folder / archive, "w:gz") as tar:
            tar.add(Site(tmp_path).write("packed", text), name)

    for name, file in PROGRAM_FILES.items():
        pack(file, "package/package.json", json.dumps({"name": name, "version": VERSION}))
    metadata = f"Metadata-Version: 2.4\nName: fsmap\nVersion: {VERSION}\n"
    pack(SOURCE, f"fsmap-{VERSION}/PKG-INFO", metadata)
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        wheel.writestr(f"fsmap-{VERSION}.dist-info/METADATA", metadata)
    return folder


@pytest.fixture
def registries():
    return Registries()


@pytest.fixture
def secure_url(registries):
    """The registries' address over HTTPS, without which uv does not log in. The certificate is in the file `crt`."""
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    command = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "crt"]
    subprocess.run([*command, *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("crt", "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), registries.handler()) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def variables(registries, serve, secure_url, tmp_path):
    """The job's whole environment. It holds none of the user's logins, and leads only to loopback."""
    tools = Site(tmp_path / "bin")
    tools.write("gh", GH).chmod(0o755)
    for name in ("node", "npm", "uv"):
        (tools.root / name).symlink_to(program(name))
    url = serve(registries.handler())
    variables = {
        **JOB,
        "PATH": os.pathsep.join([str(tools.root), os.defpath]),
        "HOME": str(tmp_path / "home"),
        "GITHUB_ACTIONS": "true",
        "ACTIONS_ID_TOKEN_REQUEST_URL": f"{url}/identity",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "test",
        "NPM_TOKEN": NPM_TOKEN,
        "npm_config_registry": url,
        "npm_config_globalconfig": str(tmp_path / "no-npmrc"),
        "npm_config_update_notifier": "false",
        "UV_NO_CONFIG": "1",
        "UV_PUBLISH_URL": f"{secure_url}/legacy/",
        "UV_PUBLISH_NO_ATTESTATIONS": "true",  # They are signed by an outside service.
        "SSL_CERT_FILE": str(tmp_path / "crt"),
        "http_proxy": url,
        "https_proxy": url,
        "no_proxy": "127.0.0.1",
    }
    if subprocess.run([tools.root / "npm", "stage", "--help"], env=variables, capture_output=True).returncode:
        lacks("npm 11.15 or later")
    return variables


@pytest.fixture
def publish(project, dist, registries, variables):
    """Runs the job, which by default gives up as soon as it would have to wait."""

    def run(wait_minutes=0, **changes):
        script = (
            "import runpy, release.npm_registry as npm\n"
            f"npm.WAIT_MINUTES, npm.SECONDS_BETWEEN_CHECKS = {wait_minutes}, 0\n"
            "runpy.run_module('release.publish', run_name='__main__')"
        )
        command = [sys.executable, "-B", "-c", script]
        done = subprocess.run(command, cwd=project.root, env=variables | changes, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert registries.stray_requests == []
        return done

    return run


def is_on_github(project):
    state = project.root / "is-draft"
    return state.exists() and state.read_text() == "false\n"


@pytest.mark.long
def test_the_first_release_goes_out_in_order_and_can_be_installed(publish, registries, project, variables, tmp_path):
    history = []

    def approve_and_scan(upload):
        history.append((registries.states(), list(registries.pypi), is_on_github(project)))
        if upload.tag == "latest":
            upload.state = LISTED if upload.state == HELD else INSTALLABLE

    registries.on_lookup = approve_and_scan
    done = publish(wait_minutes=5)
    assert done.returncode == 0, done.stderr
    assert registries.states() == dict.fromkeys([*PROGRAMS, LAUNCHER], INSTALLABLE) | {TRIAL: HELD}
    assert sorted(registries.pypi) == [WHEEL, SOURCE] and is_on_github(project)
    assert all(name in (project.root / "assets").read_text() for name in FILES)
    for states, on_pypi, on_github in history:
        assert not on_pypi and not on_github
        assert LAUNCHER not in states or {states[name] for name in PROGRAMS} == {INSTALLABLE}

    user = Site(tmp_path / "user")
    user.write("package.json", "{}")
    subprocess.run([tmp_path / "bin/npm", "install", "--no-audit", "fsmap"], cwd=user.root, env=variables, check=True)
    manifest = json.loads((user.root / "node_modules/fsmap/package.json").read_text())
    assert manifest["optionalDependencies"] == {f"@fsmap/{system}": VERSION for system in SYSTEMS}
    assert sorted(os.listdir(user.root / "node_modules/@fsmap")) == sorted(SYSTEMS)


@pytest.mark.long
def test_a_trusted_publisher_goes_on_where_each_run_stopped(publish, registries, project):
    registries.npm_trusts_the_job = True
    assert "cannot be installed yet" in publish(NPM_TOKEN="").stderr
    assert registries.states() == dict.fromkeys([TRIAL, *PROGRAMS], HELD)

    *early, scanned, listed = [registries.npm[name, VERSION] for name in PROGRAM_FILES]
    for upload in early:
        upload.state = INSTALLABLE
    listed.state = LISTED
    del registries.npm["fsmap", f"{VERSION}-trial"]  # The maintainer rejects it.
    done = publish(NPM_TOKEN="")
    assert f"{PROGRAMS[-2]} is already staged, or is being scanned" in done.stdout
    assert f"cannot be installed yet: {PROGRAMS[-2]}, {PROGRAMS[-1]}." in done.stderr
    assert list(registries.states()) == PROGRAMS

    scanned.state = listed.state = INSTALLABLE
    assert f"cannot be installed yet: {LAUNCHER}." in publish(NPM_TOKEN="").stderr
    assert not registries.pypi and not is_on_github(project)

    registries.npm["fsmap", VERSION].state = INSTALLABLE
    for _ in range(2):
        done = publish(NPM_TOKEN="")
        assert done.returncode == 0, done.stderr
        assert set(registries.pypi) == {WHEEL, SOURCE} and is_on_github(project)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("fsmap", 403, "Package name too similar to an existing package"),
        ("@fsmap/linux-arm64", 404, "Scope not found"),
        ("@fsmap/linux-x64", 409, "Failed to save packument"),
    ],
)
def test_nothing_is_published_if_npm_refuses_a_package(publish, registries, project, name, status, message):
    registries.refusals[name] = (status, message)
    done = publish()
    assert done.returncode == 1 and message in done.stderr and f"did not stage {name}@" in done.stderr
    assert "approval" not in done.stdout and LAUNCHER not in registries.states()
    assert not registries.pypi and not is_on_github(project)


@pytest.mark.long
def test_nothing_is_sent_without_every_login(publish, registries, project):
    registries.pypi_trusts_the_job = False
    assert "`uv publish` failed" in publish().stderr
    registries.pypi_trusts_the_job = True
    assert "ENEEDAUTH" in publish(NPM_TOKEN="").stderr
    Path("bin/gh").write_text("#!/bin/sh\nexit 1\n")
    assert "`gh release` failed" in publish().stderr
    assert not registries.npm and not registries.pypi and not is_on_github(project)


def test_no_tool_is_run_unless_the_tag_the_address_and_the_files_agree(project, dist):
    def refusal(**changes):
        command = [sys.executable, "-B", "-m", "release.publish"]
        without_tools = {**os.environ, **JOB, "PATH": "", **changes}
        done = subprocess.run(command, cwd=project.root, env=without_tools, capture_output=True, text=True)
        assert done.returncode == 1 and "Traceback" not in done.stderr
        return done.stderr

    assert "v999" in refusal(GITHUB_REF_NAME="v999")
    assert "make address" in refusal(GITHUB_REPOSITORY="a/fork")
    (dist / FILES[-1]).unlink()
    assert FILES[-1] in refusal()


def test_the_job_may_run_for_as_long_as_it_waits():
    workflow = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())
    github_limit = 360
    assert 2 * npm_registry.WAIT_MINUTES < workflow["jobs"]["publish"]["timeout-minutes"] <= github_limit
