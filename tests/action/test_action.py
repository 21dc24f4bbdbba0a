import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.action.runner import ACTION, STEPS, bash, expanded, run_step
from tests.dates.support import blocks, date, day, init
from tests.support import BASE, NS, PROJECT, Site, files_in, linux_only, package, page, posix_only, program, run

WORKFLOW = PROJECT / ".github/workflows/ci.yml"
EXAMPLES = ("A generated site", "Checking a committed sitemap")


def inputs_in(example):
    (job,) = yaml.safe_load(*blocks("action.md", example, "yaml"))["jobs"].values()
    return next(step["with"] for step in job["steps"] if "fsmap" in step.get("uses", ""))


@pytest.fixture
def build(site, tmp_path):
    site.add("a.html")
    return lambda **inputs: run_step("build", tmp_path, {"root": "site", "base-url": BASE, **inputs})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A workspace after the install step, and its outputs. It needs the package index, and so the user's proxies."""
    package("pip")
    workspace = tmp_path_factory.mktemp("workspace")
    result = run_step("install", workspace)
    assert result.code == 0, result.log
    return workspace, {f"install.outputs.{name}": value for name, value in result.outputs.items()}


@pytest.mark.long
def test_the_projects_workflow_on_the_sample_site(installed):
    installed, earlier = installed
    assert (installed / ".runner/fsmap/fsmap/__main__.py").exists()
    shutil.copytree(PROJECT / "sample_site", installed / "sample_site")
    _, use, check = yaml.safe_load(WORKFLOW.read_text())["jobs"]["action"]["steps"]
    result = run_step("build", installed, use["with"], earlier)
    assert result.code == 0, result.log
    assert f"Listed {result.outputs['urls']} URLs" in result.summary
    context = {f"steps.sitemap.outputs.{name}": value for name, value in result.outputs.items()}
    variables = {name: expanded(text, context) for name, text in check["env"].items()}
    assert bash(check["run"], installed, variables).returncode == 0


def test_a_generated_site_keeps_its_dates_and_logs_only_news(tmp_path, serve, monkeypatch):
    for number, text, has_news in ((1, "first", False), (2, "first", False), (3, "edited", True)):
        workspace = tmp_path / str(number)
        monkeypatch.setenv("FSMAP_STATE_DIR", str(workspace / "state"))
        public = Site(workspace / "public")
        public.write("a.html", page(text), mtime=day(number))
        live = serve(files_in(tmp_path / str(number - 1) / "public"))
        result = run_step("build", workspace, inputs_in(EXAMPLES[0]) | {"previous": live, "changes": "changes.jsonl"})
        assert result.outputs == {"urls": "1", "changed": "true", "urls-changed": str(has_news or number == 1).lower()}
        assert public.dates() == {"https://example.com/a.html": date(3 if has_news else 1)}
        assert (workspace / "changes.jsonl").exists() == has_news


@pytest.mark.long
def test_the_cache_is_in_the_folder_that_is_kept_and_serves_a_fresh_install(installed):
    installed, earlier = installed
    Site(installed / "kept").add("a.html")
    kept = Path(expanded(STEPS["cache"]["with"]["path"], {f"steps.{name}": each for name, each in earlier.items()}))
    shutil.rmtree(kept, ignore_errors=True)
    for _ in range(2):
        for module in (installed / ".runner/fsmap/fsmap").glob("**/*.py"):
            module.touch()
        assert run_step("build", installed, {"root": "kept", "base-url": BASE}, earlier).code == 0
    assert len(list(kept.rglob("*.sqlite"))) == 1


def deploy(workspace, number, **inputs):
    """Builds a freshly generated site on that day. Gives the step's result, and the page's date."""
    shutil.rmtree(workspace / "public", ignore_errors=True)
    public = Site(workspace / "public")
    public.write("a.html", mtime=day(number))
    result = run_step("build", workspace, {"root": "public", "base-url": BASE, "lastmod": "content", **inputs})
    assert result.code == 0, result.log
    return result, public.dates()["/a.html"]


def test_a_404_is_an_annotation_unless_the_kept_copy_has_the_dates(tmp_path, serve):
    live = serve(files_in(tmp_path / "nothing"))
    result, _ = deploy(tmp_path, 1, previous=live, strict="true")
    [annotation] = [line for line in result.log.splitlines() if line.startswith("::")]
    assert annotation.startswith("::warning title=fsmap::") and live in annotation
    assert not (tmp_path / "home/state").exists()
    result, lastmod = deploy(tmp_path, 2, previous=live)
    assert lastmod == date(1) and "::warning" not in result.log


def test_dates_from_another_tools_live_sitemap_get_no_annotation(tmp_path, serve):
    entry = f"<url><loc>{BASE}/a.html</loc><lastmod>2019-05-06</lastmod></url>"
    Site(tmp_path / "live").write("sitemap.xml", f'<urlset xmlns="{NS[1:-1]}">{entry}</urlset>')
    result, lastmod = deploy(tmp_path, 1, previous=serve(files_in(tmp_path / "live")))
    assert lastmod == "2019-05-06" and "::warning" not in result.log


@pytest.mark.parametrize("place", ["the user's folder", "state-dir"])
def test_a_saved_copy_that_has_a_lasting_place_stays_there(tmp_path, monkeypatch, place):
    if place == "state-dir":
        Path("fsmap.toml").write_text('state-dir = "state"')
    else:
        monkeypatch.setenv("RUNNER_ENVIRONMENT", "self-hosted")
    Site(tmp_path / "public").write("a.html", mtime=day(1))
    assert run("build", "public", "--base-url", BASE, "--lastmod", "content").returncode == 0
    monkeypatch.setenv("CI", "true")
    Site(tmp_path / "node_modules").write("../package.json", "{}")
    assert deploy(tmp_path, 2)[1] == date(1)
    assert not list(Path("node_modules").iterdir())  # which the next checkout would empty


@posix_only
def test_the_jobs_python_is_used_only_if_it_will_do(tmp_path):
    package("pip")
    tools = Site(tmp_path / "bin")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    tools.write("python3", f'#!/bin/sh\nexec {tmp_path}/bare/bin/python "$@"').chmod(0o755)
    prefix = ["env", f"PATH={tools.root}"]
    assert run_step("own", tmp_path, prefix=prefix)[:3] == (0, "", {})
    tools.write("python", f'#!/bin/sh\nexec {sys.executable} "$@"').chmod(0o755)
    assert run_step("own", tmp_path, prefix=prefix).outputs == {"python": sys.executable}


@linux_only
def test_a_fetched_python_gets_its_library_and_each_site_its_cache(tmp_path):
    """The stand-in starts only as setup-python's does, away from GitHub's own runners."""
    python = Site(tmp_path).write("tool/bin/python", f'#!/bin/sh\n[ "${{LD_LIBRARY_PATH%%:*}}" = {tmp_path}/tool/lib ]')
    earlier = {"own.outputs.python": "", "fetched.outputs.python-path": python}
    assert "::error title=fsmap::Python does not start" in run_step("install", tmp_path, {}, earlier).log
    python.chmod(0o755)
    one, again, other = (run_step("install", tmp_path, {"root": root}, earlier).outputs for root in "aab")
    assert one["python"] == str(python) and one["libraries"].startswith(f"{tmp_path}/tool/lib")
    assert one == again and one["site"] != other["site"] and one["kept"] != other["kept"]


@linux_only
@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="needs root")
@pytest.mark.parametrize("is_in_workspace", [True, False])
def test_an_output_folder_in_the_workspace_is_taken_from_root(tmp_path, is_in_workspace):
    """The step runs as another user. Its sudo is a stand-in, which works by that user's right to chown."""
    workspace = Site(tmp_path / "workspace")
    site = Site((workspace.root if is_in_workspace else tmp_path) / "_site").add("a.html", "sitemap.xml")
    workspace.write("fsmap.toml", f'root = "{site.root}"\nbase-url = "{BASE}"')
    workspace.write("bin/sudo", '#!/bin/sh\n[ "$1" = -n ] && shift && exec "$@"').chmod(0o755)
    for file in (workspace.write(f".runner/GITHUB_{name}", "") for name in ("OUTPUT", "STEP_SUMMARY")):
        os.chown(file, 1001, 1001)
        os.chown(file.parent, 1001, 1001)
    rights = "+chown,+dac_read_search"
    prefix = ["env", f"PATH={workspace.root}/bin:{os.defpath}", program("setpriv"), "--reuid=1001", "--regid=1001"]
    prefix += ["--clear-groups", f"--inh-caps={rights}", f"--ambient-caps={rights}"]
    result = run_step("build", workspace.root, prefix=prefix)
    assert (result.code, site.root.stat().st_uid) == ((0, 1001) if is_in_workspace else (3, 0)), result.log
    assert site.urls() == ["/a.html"] if is_in_workspace else "_site" in result.log


def test_checking_with_the_settings_file(site, tmp_path):
    site.write("fsmap.toml", f'root = "."\nbase-url = "{BASE}"')
    site.write("typer.py", "raise SystemExit('the repository is not on the module path')")
    inputs = inputs_in(EXAMPLES[1]) | {"working-directory": "site"}
    site.add("a.html").build()
    result = run_step("build", tmp_path, inputs)
    assert (result.code, result.outputs) == (0, {"urls": "1", "changed": "false", "urls-changed": "false"})
    site.add("b.html")
    result = run_step("build", tmp_path, inputs)
    assert (result.code, result.outputs) == (1, {"urls": "2", "changed": "true", "urls-changed": "true"})
    assert "Out of date" in result.summary
    assert site.urls() == ["/a.html"]


def test_inputs_stay_text(tmp_path):
    site = Site(tmp_path / "-it's $HOME", out=tmp_path / "o u t").add("a.html", "b c.html", "$d.html", "e f.html")
    inputs = {"root": site.root.name, "base-url": BASE, "out": site.out.name, "exclude": "b c.html\n\n$d.html\n"}
    assert run_step("build", tmp_path, inputs | {"args": "--exclude 'e *'\n--file-urls bare"}).code == 0
    assert site.urls() == ["/a"]
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


@pytest.mark.parametrize(("strict", "code"), [("false", 0), ("true", 1)])
def test_a_warning_is_an_annotation(build, strict, code):
    result = build(exclude="<b>%0A", strict=strict)
    assert result.code == code
    assert result.log.startswith("::warning title=fsmap::An --exclude matches nothing") and "<b>%250A" in result.log
    assert "&lt;b&gt;%0A" in result.summary


@pytest.mark.parametrize(
    ("inputs", "fix"),
    [
        ({"base-url": ""}, "Add --base-url"),
        ({"check": "yes"}, "Use true or false"),
        ({"args": "'"}, "Quote the flags"),
        ({"require-redirects": "1"}, "require-redirects: "),
    ],
)
def test_a_bad_input_fails_with_the_fix(build, inputs, fix):
    result = build(**inputs)
    assert (result.code, result.outputs) == (2, {})
    assert result.log.startswith("::error title=fsmap::") and fix in result.log and fix in result.summary


def test_the_manual_names_every_input_and_output():
    manual = (PROJECT / "docs/action.md").read_text(encoding="utf-8")
    assert [name for name in (*ACTION["inputs"], *ACTION["outputs"]) if f"| `{name}` |" not in manual] == []


def test_actionlint_passes_the_workflow_and_the_manuals(tmp_path):
    actionlint = program("actionlint")
    repository = Site(init(tmp_path / "repository"))
    shutil.copy(PROJECT / "action.yml", repository.root)
    shutil.copytree(WORKFLOW.parent, repository.root / ".github/workflows")
    sections = [*(("action.md", example) for example in EXAMPLES), ("keep-addresses.md", "For a pull request")]
    for number, section in enumerate(sections):
        (text,) = blocks(*section, "yaml")
        repository.write(f".github/workflows/{number}.yml", text.replace("OWNER/fsmap@main", "./"))
    done = subprocess.run([actionlint], cwd=repository.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_broken_address_fails_the_step_when_redirects_are_required(site, build):
    site.add("b.html")
    assert build().code == 0
    (site.root / "b.html").unlink()
    result = build(**{"require-redirects": "true"})
    assert result.code == 1 and f"::error title=fsmap::1 old URL would stop working: {BASE}/b.html" in result.log
    assert "/b.html" in site.urls()


def test_links_fails_for_any_dead_link(site, build, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    site.write("index.html", page('<a href="long-dead">a</a>'))
    assert build().code == 0
    result = build(links="true")
    assert result.code == 1 and f"::error title=fsmap::These lead nowhere: {BASE}/long-dead." in result.log


def test_on_a_pull_request_links_lists_what_it_changes_and_breaks(site, build, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    inputs = {"lastmod": "content", "links": "true", "preview-url": "https://preview.test/7", "args": "--robots-line"}
    site.write("index.html", page('<a href="long-dead">a</a>'))
    build(lastmod="content")
    assert build(**inputs).code == 0
    site.write("new.html", page('<a href="typo">a</a>'))
    (site.root / "a.html").unlink()
    result = build(**inputs)
    assert result.code == 1 and "long-dead" not in result.summary
    assert f'Added (1)</b></p><ul><li><a href="https://preview.test/7/new.html">{BASE}/new.html</a>' in result.summary
    assert "Removed (1)" in result.summary and "Broken (2)" in result.summary
    assert "linked from new.html:1" in result.summary


def test_a_preview_link_leaves_out_the_path_of_a_base_url_that_was_worked_out(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    project = Site(tmp_path / "project").add("site/index.html")
    project.write("mkdocs.yml", f"site_name: Seeds\nsite_url: {BASE}/manual/\n")
    assert run_step("build", project.root).code == 0
    project.add("site/new.html")
    result = run_step("build", project.root, {"links": "true", "preview-url": "https://preview.test"})
    assert f'<a href="https://preview.test/new.html">{BASE}/manual/new.html</a>' in result.summary
