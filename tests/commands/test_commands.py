import json
import os
import re
import subprocess

import pytest

import fsmap
from tests.support import BASE, FSMAP, PROJECT, linux_only, page, posix_only, run

SAMPLE = [PROJECT / "sample_site", "--base-url", "https://seeds.example"]


def test_build_reports_on_stderr_and_gives_data_on_stdout(site):
    site.add("a.html", "404.html")
    done = site.run("build")
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.splitlines() == [
        "Listed 1 URL, and left out 1 (1 ignored).",
        "1 added: https://e.test/a.html",
        f"Wrote sitemap.xml in {site.root}.",
    ]
    done = site.run("build", "--json", "--quiet")
    assert done.stderr == ""
    assert json.loads(done.stdout) == {
        "urls": 1,
        "skipped": {"ignored": 1},
        "written": [],
        "removed": [],
        "unchanged": 1,
        "warnings": [],
        "changes": {"added": 0, "changed": 0, "removed": 0},
    }


def test_check_writes_nothing_and_exits_1_while_out_of_date(site, tmp_path):
    site.add("a.html").out = tmp_path / "out"
    assert site.run("build", "--check", "--state-dir", tmp_path / "state").returncode == 1
    assert not site.out.exists()
    assert not (tmp_path / "state").exists()
    site.build()
    assert site.run("build", "--check").returncode == 0
    site.add("b.html")
    assert site.run("build", "--check").returncode == 1
    assert site.urls() == ["/a.html"]


def test_strict_counts_warnings_but_not_hints(site):
    done = site.add("a.html", "b.docx").run("build", "--strict")
    assert (done.returncode, "hint[other-documents]: Files that" in done.stderr) == (0, True)
    done = site.run("build", "--strict", "--quiet", "--exclude", "nothing")
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:8]) == (1, 1, "warning[")


def test_verbose_prints_the_parts_urls(site):
    done = site.add("a.html").run("build", "--verbose", "--gzip")
    assert f"{BASE}/{next(iter(site.index()))}" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["nowhere", "-u", BASE], 2, "The root nowhere does not exist"),
        (["site/a.html", "-u", BASE], 2, "is not a folder"),
        (["home"], 2, "--base-url"),
        (["site", "-u", "www.e.test"], 2, "Try https://www.e.test"),
        (["site", "-u", BASE, "--max-urls", "50001"], 2, "--max-urls"),
        (["site", "-u", BASE, "--exclude", "[a"], 2, "--exclude: cannot parse"),
        (["site", "-u", BASE, "--extra-urls", "none.txt"], 2, "none.txt"),
        (["site", "-u", BASE, "--out", "site/a.html/out"], 3, "choose another --out"),
        (["site", "-u", BASE, "--ext", "php"], 3, "No file there ends in .php"),
    ],
)
def test_bad_input_gets_one_message_and_spares_the_sitemap(site, tmp_path, arguments, code, words):
    site.add("a.html").build()
    before = site.parts()
    done = run("build", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (code, 1)
    assert words in done.stderr
    assert site.parts() == before
    assert not (tmp_path / "nowhere").exists()


def test_list_prints_what_a_build_would_write(site):
    site.add("a.html", "old/b.html").write("c.html", page(head='<meta name="robots" content="none">'))
    assert site.run("list", "--exclude", "old/").stdout == f"{BASE}/a.html\n"
    listed = json.loads(site.run("list", "--exclude", "old/", "--json").stdout)
    assert listed == {"path": "a.html", "url": f"{BASE}/a.html", "lastmod": "2020-09-13T12:26:40+00:00"}
    skipped = site.run("list", "--exclude", "old/", "--json", "--skipped").stdout.splitlines()
    assert [*map(json.loads, skipped)] == [
        {"path": "c.html", "reason": "noindex"},
        {"path": "old/", "reason": "ignored"},
    ]
    assert not (site.root / "sitemap.xml").exists()


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (
            "seeds/beans.html",
            r"is listed in sitemap-.*\n.*https://seeds.example/seeds/beans.html\n.*\(from (mtime|content)\)\n",
        ),
        (PROJECT / "sample_site/guides", r"guides/index.html is listed"),
        ("https://seeds.example", r"^index.html is listed"),
        ("https://seeds.example/seeds/m%C3%A2che", r"mâche.html is listed"),
        ("thanks.html", r"not listed \(noindex\)\n.*thanks.html:7"),
        ("https://seeds.example/members/", r"robots.txt:2"),
        ("https://seeds.example/news/drafts/winter.html", r"`drafts/` \(.sitemapignore:2\)"),
        ("/catalogue.html", r"redirects to https://seeds.example/seeds/"),
        ("seeds/print/tomatoes.html", r"names https://seeds.example/seeds/tomatoes.html"),
        ("style.css", r"not a page"),
    ],
)
def test_explain(target, words):
    assert re.search(words, run("explain", target, "--root", *SAMPLE, "--urls-per-part", "5").stdout)


@pytest.mark.parametrize("target", ["nothing.html", "../Makefile", "https://other.test/", "https://seeds.example/no"])
def test_explain_refuses_what_is_not_in_the_site(target):
    done = run("explain", target, "--root", *SAMPLE)
    assert (done.returncode, done.stdout, done.stderr[:6]) == (2, "", "error:")


@linux_only
def test_names_cannot_drive_the_terminal(site):
    site.add("a.html", os.fsdecode(b".\x1b[2J\n\xff[bold].html"))
    assert r".\x1b[2J\n\xff[bold].html" in site.run("list", "--skipped").stdout


@posix_only
def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FSMAP, "list", *SAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("command", ["build", "watch", "hook", "diff", "list", "report"])
def test_help_is_short_and_leads_to_the_rest(command):
    text = run(command, "--help", env={"COLUMNS": "100"}).stdout
    assert len(text.splitlines()) <= 45
    assert "--base-url" in text and "--help-all" in text and "--urls-per-part" not in text


def test_the_whole_help_has_every_flag_in_groups():
    text = run("build", "--help-all").stdout
    panels = re.findall(r"─ (\w[\w ]+) ─", text)
    assert panels.index("Essentials") < panels.index("Which files are listed") < panels.index("Output")
    flags = {f"--{name.replace('_', '-')}" for name in fsmap.Settings.model_fields} - {"--root", "--rules"}
    flags -= {"--ping", "--indexnow-endpoint", "--poll", "--rescan"}  # which only notify and watch take
    assert flags <= set(re.findall(r"--[a-z-]+", text))
    assert all(name in run("--help").stdout for name in ("build", "watch", "hook", "validate", "report"))


def test_version_and_completion():
    assert run("--version").stdout == f"fsmap {fsmap.version.__version__}\n"
    asked = {"_FSMAP_COMPLETE": "complete_bash", "COMP_WORDS": "fsmap build --gz", "COMP_CWORD": "2"}
    assert run(env=asked).stdout.split() == ["--gzip"]


def test_the_python_api_is_silent(site, capfd):
    assert site.add("a.html").build(exclude="nothing").warnings
    assert capfd.readouterr() == ("", "")


def test_a_folder_with_no_site_names_what_is_missing():
    done = run("build", "-u", BASE)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "No web root" in done.stderr
