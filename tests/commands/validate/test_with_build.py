import json

import pytest

from tests.commands.validate.support import check, found, redirect
from tests.support import BASE, files_in, page, run


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"urls_per_part": 3, "gzip": True, "recent": 5},
        {"lastmod": "content", "images": True, "locales": "en,de", "section": "en"},
    ],
    ids=str,
)
def test_fsmap_output_has_no_findings(site, settings):
    site.add("index.html", "en/a.html", "de/a.html", "a b&c'[1]#%.html", "é/index.html", "doc.pdf")
    for edit in range(3):  # in quick succession, which gives the index's dates milliseconds
        site.write("en/b.html", page(f'{edit}<img src="/a b.png">'), mtime=None)
        site.build(**settings)
        report = check(site.out / "sitemap.xml", f"{BASE}/")
        assert (found(report), report.urls) == ([], 7)


def test_a_wrong_file_style_is_caught_and_the_named_setting_mends_it(site, server):
    for name in "abcde":
        site.add(f"{name}.html")
        server.answers |= {f"/{name}.html": redirect(f"/{name}", 308), f"/{name}": page()}
    server.answers["/sitemap.xml"] = (site.out / "sitemap.xml").read_bytes

    site.build(base_url=server.url)
    done = run("validate", f"{server.url}/sitemap.xml", "--pages", "--json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["rule"], finding["count"]) == (1, "url-style", 5)
    assert finding["fix"].endswith("build with --file-urls bare.")

    site.build(base_url=server.url, file_urls="bare")
    done = run("validate", f"{server.url}/sitemap.xml", "--pages")
    assert (done.returncode, done.stderr) == (0, "Checked 5 URLs in 1 file, and fetched 5 pages: no problems.\n")


def test_a_wrong_folder_style_is_caught_from_a_file(site, serve):
    address = serve(files_in(site.add("a/index.html", "b/index.html").root))
    for style, code in (("bare", 1), ("slash", 0)):
        site.build(base_url=address, index_urls=style)
        done = run("validate", site.out / "sitemap.xml", "--sample", 10)
        assert (done.returncode, "--index-urls slash" in done.stdout) == (code, bool(code))
