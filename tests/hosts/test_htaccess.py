"""Tests what real Apache cannot confirm: places, messages, and files that Apache itself would fail on."""

import os

import pytest

import fsmap
from fsmap import messages
from fsmap.hosts.host import MAX_BYTES
from fsmap.hosts.server import Server
from tests.hosts.htaccess import FAULTY
from tests.support import BASE, page, posix_only

WORDPRESS = """RewriteEngine On
RewriteCond %{HTTPS} off
RewriteRule ^(.*)$ https://%{HTTP_HOST}/$1 [R=301,L]
RewriteCond %{HTTP_USER_AGENT} badbot
RewriteRule . - [F]
RewriteCond %{REQUEST_FILENAME} !-f
RewriteCond %{REQUEST_FILENAME} !-d
RewriteRule . /index.php [L]
"""
NOT_CHECKED = f"{messages.RULE_NOT_CHECKED.words}: .htaccess:1 (its pattern has look-around or a back-reference)"


@pytest.fixture(autouse=True)
def pages(site):
    site.add("index.html", "a.html", "b.pdf", "staff/pay.pdf", "staff/open/index.html")


def test_each_decision_names_its_line(left_out):
    root = 'Redirect 301 \\\n /a.html /new\n<Files "*.pdf">\n  Header set X-Robots-Tag noindex\n</Files>\n'
    files = {".htaccess": root, "staff/.htaccess": "AuthType Basic\nRequire valid-user"}
    assert left_out(files | {"staff/open/.htaccess": "Require all granted"}) == {
        "a.html": "redirect .htaccess:1",
        "b.pdf": "noindex .htaccess:4",
        "staff/pay.pdf": "refused staff/.htaccess:2",
    }


@pytest.mark.parametrize("host", ["nginx", "netlify", "github", "gitlab", "none"])
def test_other_hosts_do_not_read_it(left_out, host):
    assert left_out({"staff/.htaccess": "Require all denied"}, host=host) == {}


def test_the_usual_idioms_neither_drop_a_page_nor_hide_later_rules(site, left_out):
    assert left_out({".htaccess": WORDPRESS + "RewriteRule ^staff/ - [F]"}) == {
        "staff/pay.pdf": "refused .htaccess:9",
        "staff/open/index.html": "refused .htaccess:9",
    }
    assert (site.summary.warnings, site.summary.hints) == ([], [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("<If \"%{HTTP_HOST} == 'a'\">\nRequire all denied\n</If>", 2),
        ("Require env staff", 1),
        ("Order deny,allow\nDeny from all\nAllow from .example.com", 2),
        ("RewriteEngine On\nRewriteCond %{HTTP_COOKIE} !key\nRewriteRule . - [F]", 3),
        ("RewriteEngine On\nRewriteCond %{HTTP_COOKIE} key\nRewriteRule . - [L]\nRewriteRule . - [F]", 4),
        ("Redirect 404", 1),
    ],
)
def test_a_page_that_may_be_private_is_not_listed_in_silence(site, left_out, text, line):
    assert left_out({"staff/.htaccess": text}) == {}
    (hint,) = site.summary.hints
    assert hint.startswith(f"{messages.MAYBE_PRIVATE.words}: staff/pay.pdf (staff/.htaccess:{line})")


@pytest.mark.parametrize("regex", ["^/(?!x)", r"(a)\1*", "a++", "((a{99}){99}){99}|a"])
def test_a_pattern_that_cannot_be_evaluated_drops_nothing(site, left_out, regex):
    assert left_out({".htaccess": f"RedirectMatch {regex} /new"}, host="apache") == {}
    assert site.summary.hints == [NOT_CHECKED]


def test_a_pattern_that_would_backtrack_for_ever_is_evaluated(site, left_out):
    site.add(f"{'a' * 200}.html", f"{'a' * 200}.pdf")
    assert left_out({".htaccess": r"RedirectMatch gone ^/(a+a+|a*a)+\.pdf$"}) == {
        f"{'a' * 200}.pdf": "refused .htaccess:1"
    }


def test_look_around_casts_no_doubt_on_names_that_the_rest_of_the_pattern_rules_out(site, left_out):
    left_out({".htaccess": '<FilesMatch "^(\\.(?!well-known).*|composer.json)$">\nRequire all denied\n</FilesMatch>'})
    assert site.summary.hints == [NOT_CHECKED]


@pytest.mark.parametrize("line", FAULTY)
def test_a_line_that_cannot_be_parsed_is_a_warning_and_the_others_count(site, left_out, line):
    assert left_out({"staff/.htaccess": f"Redirect 403 /staff\n{line}\n"})["staff/pay.pdf"].startswith("refused")
    (warning,) = site.summary.warnings
    assert "staff/.htaccess:2 (" in warning


@pytest.mark.parametrize(
    ("data", "warnings"),
    [(b"# \xe9\r\nDeny from all\r\n", 0), (b"\xef\xbb\xbfDeny from all", 1), (b"#\rDeny from all", 1)],
)
def test_a_file_as_people_save_it(site, left_out, data, warnings):
    assert len(left_out({"staff/.htaccess": data})) == 2
    assert len(site.summary.warnings) == warnings


@pytest.mark.parametrize(
    "data", ["Require all granted".encode("utf-16"), b"#" * (MAX_BYTES + 1)], ids=["utf16", "long"]
)
def test_a_file_that_cannot_be_read_hides_its_folder_unless_that_is_the_root(site, left_out, data):
    (skip,) = left_out({".htaccess": data, "staff/.htaccess": data}).items()
    assert skip[0] == "staff/" and skip[1].startswith("unreadable staff/.htaccess may ask for a login")
    assert site.urls() == ["/", "/a.html", "/b.pdf"]
    assert [warning.rpartition(": ")[2].split()[0] for warning in site.summary.warnings] == [".htaccess", "staff/"]


@posix_only
def test_a_pipe_is_not_opened(site, left_out):
    os.mkfifo(site.root / "staff/.htaccess")
    assert [*left_out({})] == ["staff/"]


def test_a_directory_index_may_name_its_folder_as_canonical(site, left_out):
    home = page(head=f'<link rel="canonical" href="{BASE}/staff/">')
    assert left_out({"staff/.htaccess": "DirectoryIndex home.html", "staff/home.html": home}) == {}
    assert site.urls() == ["/", "/a.html", "/b.pdf", "/staff/", "/staff/open/index.html", "/staff/pay.pdf"]


def test_a_canonical_header_counts_as_the_tag_does(left_out):
    files = {".htaccess": f"<Files *.pdf>\nHeader add Link '<{BASE}/b.pdf>; rel=\"canonical\"'\n</Files>"}
    assert left_out(files) == {"staff/pay.pdf": "canonical .htaccess:2"}
    assert left_out(files, obey_canonical=False) == {}


def test_extra_urls_meet_the_rules(site, left_out):
    extra = site.write("../extra.txt", "/shop?item=1\n/staff/list.php\n/old/x?a=b")
    left_out({".htaccess": "Redirect /old /new", "staff/.htaccess": "Deny from all"}, extra_urls=extra)
    assert site.urls() == ["/", "/a.html", "/b.pdf", "/shop?item=1"]


def test_only_the_pages_that_a_rule_may_affect_go_through_apaches_steps(site, monkeypatch):
    rules = r"""RewriteRule ^ - [E=PROTO:https]
RewriteRule ^many/1\.html$ - [G]
Redirect 301 /many/2.html /
Require all granted
<Files 3.html>
Require all denied
</Files>
<Files 4.html>
Header set X-Robots-Tag noindex
</Files>
"""
    site.write(".htaccess", WORDPRESS.replace("RewriteRule . - [F]", "RewriteRule ^many/0 - [F]") + rules)
    site.add(*(f"many/{number}.html" for number in range(9)))
    assert site.build(host="apache").skipped == {"refused": 2, "redirect": 1, "noindex": 1}

    urls, respond = set(), Server.respond
    monkeypatch.setattr(Server, "respond", lambda server, url, *rest: urls.add(url) or respond(server, url, *rest))
    fsmap.build(site.settings(host="apache", cache=False, jobs=1))
    assert {url for url in urls if "/many/" in url} == {f"{BASE}/many/{number}.html" for number in range(5)}


@pytest.mark.parametrize(
    "conditions",
    [
        ["%{REQUEST_FILENAME} !-f [OR]", "%{HTTPS} on"],
        ["%{HTTPS} on [OR]", "%{REQUEST_FILENAME} !-f"],
        ["%{REQUEST_FILENAME} -f"],
        ["%{REQUEST_FILENAME}.bak !-f"],
    ],
)
def test_a_rule_that_tests_for_a_file_can_still_apply_to_one(left_out, conditions):
    lines = ["RewriteEngine On", *(f"RewriteCond {each}" for each in conditions), r"RewriteRule ^a\.html - [G]"]
    assert left_out({".htaccess": "\n".join(lines)}) == {"a.html": f"refused .htaccess:{len(lines)}"}
