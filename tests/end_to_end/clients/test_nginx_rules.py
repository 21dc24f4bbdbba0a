"""Behind an nginx with rules of its own, `--mount` and `--ask-server` list just what it serves."""

import pytest

from tests.support import Site, run


@pytest.fixture
def locations(tmp_path):
    (tmp_path / "passwords").write_text("staff:{PLAIN}secret\n")
    return f"""
        location /files/ {{ alias "{tmp_path}/store/"; }}
        location /old/ {{ return 301 /; }}
        location /staff/ {{ auth_basic Staff; auth_basic_user_file "{tmp_path}/passwords"; }}
        location /files/closed/ {{ deny all; }}
        location = /gone.html {{ return 410; }}
        location /preview/ {{ add_header X-Robots-Tag "noindex, nofollow"; }}
        location = /print.pdf {{ add_header Link '</a.html>; rel="canonical"'; }}
    """


@pytest.mark.once
def test_validate_finds_nothing(site, nginx, tmp_path):
    site.add("index.html", "a.html", "files/hidden.html", "old/a.html", "staff/pay.pdf", "gone.html")
    site.add("preview/index.html", "print.pdf")
    Site(tmp_path / "store").add("report.pdf", "closed/a.pdf")
    site.build(base_url=nginx)
    assert run("validate", f"{nginx}/sitemap.xml", "--pages").returncode == 1
    summary = site.build(base_url=nginx, mount="files=store", ask_server=True)
    assert summary.skipped == {"canonical": 1, "noindex": 1, "redirect": 1, "refused": 3}
    assert site.urls() == [f"{nginx}/", f"{nginx}/a.html", f"{nginx}/files/report.pdf"]
    assert "no problems" in run("validate", f"{nginx}/sitemap.xml", "--pages", "--strict").stderr
