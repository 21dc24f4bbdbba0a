"""With no `--host`, a line that would leave out every page is ignored. Nothing else is."""

from pathlib import Path

import pytest

from fsmap import messages
from fsmap.update.guard import EmptySiteError

LOGIN = "AuthType Basic\nRequire valid-user\n"
ALL = ["/", "/a.html", "/open/b.html", "/staff/pay.pdf"]
CATCH_ALLS = [
    (".htaccess", LOGIN, 2),
    (".htaccess", "Order deny,allow\nDeny from all\nAllow from 192.0.2.1", 2),
    (".htaccess", "Redirect 301 / https://new.test/", 1),
    (".htaccess", "RewriteEngine On\nRewriteRule (.*) https://new.test/$1 [R,L]", 2),
    (".htaccess", "Header set X-Robots-Tag noindex", 1),
    ("_headers", "/*\n  X-Robots-Tag: noindex", 2),
    ("_redirects", "/* https://new.test/:splat 301!", 1),
]


@pytest.fixture(autouse=True)
def pages(site):
    site.add("index.html", "a.html", "open/b.html", "staff/pay.pdf")


@pytest.mark.parametrize(("name", "text", "line"), CATCH_ALLS)
def test_it_is_disregarded_with_a_hint_unless_the_host_is_named(site, name, text, line):
    site.write(name, text)
    assert site.build().hints == [messages.RULE_TAKES_ALL(place=f"{name}:{line}")]
    assert site.urls() == ALL
    with pytest.raises(EmptySiteError):
        site.build(host="apache" if name == ".htaccess" else "netlify")


@pytest.mark.parametrize("own", [LOGIN, "Deny from all"])
@pytest.mark.parametrize("staging", [LOGIN, f"{LOGIN}Deny from all\nSatisfy Any", f"{LOGIN}Deny from all"])
def test_a_private_folder_stays_private_under_a_staging_login(site, staging, own):
    site.write(".htaccess", f"{staging}\nHeader set X-Robots-Tag noindex\nRedirect /a.html /new")
    site.write("staff/.htaccess", own)
    site.write("_headers", "/*\n X-Robots-Tag: none")
    assert site.build().skipped == {"redirect": 1, "refused": 1}
    assert site.urls() == ["/", "/open/b.html"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cached_build_follows_a_folder_that_opens_and_shuts(site, jobs, shared_at_once):
    site.write(".htaccess", "Require all denied")
    for text, urls in [("", ALL), ("Require all granted", ["/open/b.html"])] * 2:
        site.write("open/.htaccess", text)
        site.build(jobs=jobs)
        assert site.urls() == urls


def test_so_does_a_watch(site, watch):
    site.write(".htaccess", "Require all denied")
    site.add("open/c.html", "open/d.html")
    watching, in_open = watch(site), ["/open/b.html", "/open/c.html", "/open/d.html"]
    for text, urls in [("Require all granted", in_open), ("", {*ALL, *in_open})] * 2:
        site.write("open/.htaccess", text)
        watching.wait_for_urls(*urls)


@pytest.mark.parametrize(
    "files",
    [
        {".htaccess": "Require all denied", "empty/.htaccess": "Require all granted"},
        {".htaccess": "Deny from all", "open/.htaccess": "Allow from all\nHeader set X-Robots-Tag none"},
        {".htaccess": "Require all denied\n<Files index.html>\nRequire all granted\n</Files>"},
        {".htaccess": r"RedirectMatch 403 ^/(index|a|open|staff)\b"},
    ],
)
def test_a_refusal_that_is_meant_is_obeyed_though_no_page_is_left(site, files):
    for name, text in files.items():
        site.write(name, text)
    with pytest.raises(EmptySiteError):
        site.build()


def test_a_private_folder_is_not_listed_while_it_is_all_that_there_is(site):
    for name in ("index.html", "a.html", "open/b.html"):
        Path(site.root, name).unlink()
    site.write("staff/.htaccess", LOGIN)
    with pytest.raises(EmptySiteError):
        site.build()
