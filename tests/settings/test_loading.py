import re
from pathlib import Path

import pytest

import fsmap
from fsmap.settings.loading import load_settings
from tests.support import linux_only

NEEDED = 'root = "site"\nbase-url = "https://e.test"\n'


def load(text, file="fsmap.toml", **flags):
    Path(file).write_bytes(text.encode())
    return load_settings(flags)


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    monkeypatch.setenv("FSMAP_NAME", "variable")
    monkeypatch.setenv("FSMAP_URLS_PER_PART", "7")
    monkeypatch.setenv("FSMAP_NO_INSPECT", "1")
    settings = load(NEEDED + 'name = "file"\nurls_per_part = 5\ngzip = true', urls_per_part="9")
    assert (settings.name, settings.urls_per_part, settings.gzip, settings.inspect) == ("variable", 9, True, False)


def test_excludes_add_up_and_other_lists_replace():
    settings = load(NEEDED + 'exclude = ["a"]\next = ["php"]', exclude=["b"], ext=["txt"])
    assert (settings.exclude, settings.ext) == (("a", "b"), ("txt",))


def test_fsmap_toml_beats_pyproject():
    assert load(f'[tool.fsmap]\n{NEEDED}name = "project"', "pyproject.toml").name == "project"
    assert load(NEEDED).name == "sitemap"


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "sub").mkdir()
    file = tmp_path / "sub/site.toml"
    file.write_text(NEEDED + 'extra-urls = "more.txt"')
    settings = load_settings({}, file)
    assert (settings.root, settings.extra_urls) == (tmp_path / "sub/site", tmp_path / "sub/more.txt")


def test_a_file_as_people_save_it():
    clean = load(NEEDED + 'file-urls = "bare"\nlastmod = "git,mtime"\ncache = false')
    typed = '\ufeffRoot = "site"\r\n\r\n  BASE_URL = " https://E.test/ "\r\nfile_urls = "Bare "\r\n'
    assert load(typed + 'lastmod = ["Git", "mtime"]\r\nno-cache = true\r\n') == clean


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('exlude = ["a"]', "fsmap.toml:3: exlude: there is no such setting. Did you mean exclude?"),
        ('gzip = "maybe"', "fsmap.toml:3: gzip: 'maybe' should be a boolean"),
        ("max-urls = true", "it takes a number"),
        ("max-bytes = 52428801", "less than or equal to 52428800"),
        ('lastmod = "content,git"', "Put it last"),
        ('name = "../x"', "cannot start a file name"),
        ('section = "../x"', "not under the root"),
        ('base_url = "https://b.test"', "set twice"),
        ("gzip = yes", "not valid TOML"),
        ('[[rules]]\nmatch = "a"\npriority = 2', "rules.priority"),
        ('[[rules]]\nmatch = "a"\nprioriti = 1', "Did you mean priority?"),
    ],
)
def test_a_wrong_line_is_named_with_its_fix(line, words):
    with pytest.raises(fsmap.FsmapError, match=re.escape(words)):
        load(NEEDED + line)


@pytest.mark.parametrize(
    "url", ["e.test", "ftp://e.test", "https://", "https://e.test/?a", "https://e.test/#a", "https://u:p@e.test", 7]
)
def test_a_bad_base_url(url):
    with pytest.raises(fsmap.FsmapError, match="base-url"):
        fsmap.Settings(root="site", base_url=url)


@linux_only
def test_names_in_the_file_mean_the_same_in_an_ascii_locale(site):
    site.add("mâche.html", "été/a.html", "b.html").write(".sitemapignore", "mâche.html")
    Path("fsmap.toml").write_text('section = "été"\nlocales = "en=.,fr=été"', encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert site.run("build", "--strict", env=ascii_only).returncode == 0
    assert site.urls() == ["/%C3%A9t%C3%A9/a.html", "/b.html"]
    assert site.run("build", "--check").returncode == 0
    Path("fsmap.toml").write_text('changes = "été.jsonl"', encoding="utf-8")
    assert "LC_ALL=C.UTF-8" in site.run("build", env=ascii_only).stderr
