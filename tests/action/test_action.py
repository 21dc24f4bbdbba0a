import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.action.runner import ACTION, STEPS, bash, expanded, run_step
from tests.dates.support import blocks, date, day, init
from tests.support import BASE, PROJECT, Site, files_in, package, page, program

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
    """A workspace after the install step. That needs the package index, so it runs with the user's proxies."""
    package("pip")
    workspace = tmp_path_factory.mktemp("workspace")
    result = run_step("install", workspace)
    assert result.code == 0, result.log
    return workspace


def test_the_projects_workflow_on_the_sample_site(installed):
    assert (installed / ".runner/fsmap/fsmap/__main__.py").exists()
    shutil.copytree(PROJECT / "sample_site", installed / "sample_site")
    _, use, check = yaml.safe_load(WORKFLOW.read_text())["jobs"]["action"]["steps"]
    result = run_step("build", installed, use["with"])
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


def test_the_cache_is_in_the_folder_that_is_kept_and_serves_a_fresh_install(installed):
    Site(installed / "kept").add("a.html")
    kept = Path(expanded(STEPS["cache"]["with"]["path"], {"runner.temp": installed / ".runner"}))
    shutil.rmtree(kept, ignore_errors=True)
    for _ in range(2):
        for module in (installed / ".runner/fsmap/fsmap").glob("**/*.py"):
            module.touch()
        assert run_step("build", installed, {"root": "kept", "base-url": BASE}).code == 0
    assert len(list(kept.glob("*.sqlite"))) == 1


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
    [({"base-url": ""}, "Add --base-url"), ({"check": "yes"}, "Use true or false"), ({"args": "'"}, "Quote the flags")],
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
    for number, example in enumerate(EXAMPLES):
        (text,) = blocks("action.md", example, "yaml")
        repository.write(f".github/workflows/{number}.yml", text.replace("OWNER/fsmap@main", "./"))
    done = subprocess.run([actionlint], cwd=repository.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
