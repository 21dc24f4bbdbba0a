"""Tests which videos `--videos` lists, and with which fields."""

import pytest

from tests.sitemap.extensions.support import fields, html, json_ld, meta
from tests.support import BASE

DESCRIBED = '<meta name="description" content="Of the page">'
ELEMENT = '<video poster="t.jpg"><source src="v.webm"><source src="v.mp4"></video>'
FROM_PAGE = {"thumbnail_loc": f"{BASE}/t.jpg", "title": "A title", "description": "Of the page"}


def videos(site, head="", body="text", **more):
    site.write("a.html", html(head, body, **more))
    warnings = site.build(videos=True).warnings
    return fields(site.parts()["sitemap.xml"], "video")["/a.html"], warnings


def test_json_ld_gives_every_field(site):
    head = json_ld(
        "VideoObject",
        name="n" * 101,
        description="d" * 3000,
        thumbnailUrl=["t.jpg", "u.jpg"],
        contentUrl="v.mp4",
        embedUrl="//player.test/1",
        duration="PT1H2M3S",
        expires="2031-01-01",
        uploadDate="2024-01-08T10:30:00+01:00",
    )
    assert videos(site, head)[0] == [
        {
            "thumbnail_loc": f"{BASE}/t.jpg",
            "title": "n" * 100,
            "description": "d" * 2048,
            "content_loc": f"{BASE}/v.mp4",
            "player_loc": "https://player.test/1",
            "duration": "3723",
            "expiration_date": "2031-01-01",
            "publication_date": "2024-01-08T09:30:00+00:00",
        }
    ]


@pytest.mark.parametrize(
    ("head", "body", "address"),
    [
        ("", ELEMENT, {"content_loc": f"{BASE}/v.webm"}),
        (meta("og:video", "v.mp4") + meta("og:image", "t.jpg"), "", {"content_loc": f"{BASE}/v.mp4"}),
        (meta("og:video", "/embed/v.mp4") + meta("og:image", "t.jpg"), "", {"content_loc": f"{BASE}/embed/v.mp4"}),
        (
            meta("og:video", "https://www.youtube.com/embed/a") + meta("og:image", "t.jpg"),
            "",
            {"player_loc": "https://www.youtube.com/embed/a"},
        ),
        (
            meta("og:video:url", "/p") + meta("og:video:type", "text/html") + meta("og:video:image", "t.jpg"),
            "",
            {"player_loc": f"{BASE}/p"},
        ),
        (
            json_ld("Recipe", video={"@type": "VideoObject", "embedUrl": "/p", "thumbnail": {"url": "t.jpg"}}),
            "",
            {"player_loc": f"{BASE}/p"},
        ),
        (json_ld("VideoObject", contentUrl="v.mp4", duration="PT0S"), ELEMENT, {"content_loc": f"{BASE}/v.mp4"}),
        (
            json_ld("VideoObject", duration="PT9H") + meta("og:video", "v.mp4"),
            ELEMENT,
            {"content_loc": f"{BASE}/v.mp4"},
        ),
    ],
    ids=[
        "element",
        "open-graph",
        "file-under-embed",
        "untyped-player",
        "player",
        "nested",
        "described-and-shown",
        "all-three",
    ],
)
def test_one_video_is_listed_once_with_its_gaps_filled_from_the_page(site, head, body, address):
    assert videos(site, head + DESCRIBED, f"text {body}") == ([FROM_PAGE | address], [])


def test_each_of_several_videos_is_listed(site):
    found, _ = videos(site, DESCRIBED, f'{ELEMENT}<video src="w.mp4" poster="w.jpg" title="Second"></video>')
    assert [each["title"] for each in found] == ["A title", "Second"]


@pytest.mark.parametrize(
    ("head", "body", "title", "field"),
    [
        (DESCRIBED, '<video src="v.mp4"></video>', "t", "thumbnail"),
        ("", ELEMENT, "t", "description"),
        (DESCRIBED, ELEMENT, " ", "title"),
        (DESCRIBED + json_ld("VideoObject", thumbnailUrl="t.jpg", embedUrl="a.html"), "", "t", "file or player URL"),
    ],
)
def test_a_video_that_lacks_something_is_left_out_with_a_warning(site, head, body, title, field):
    found, (warning,) = videos(site, head, f"text {body}", title=title)
    assert found == []
    assert f"has no {field}" in warning and warning.endswith(": a.html")


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("", '<video src="sky.mp4" autoplay loop muted></video>'),
        ("", f"</p><footer>{ELEMENT}</footer><p>"),
        ('<script type="application/ld+json">{"@type": "VideoObject",</script>', ""),
    ],
    ids=["background", "theme", "broken-json"],
)
def test_what_is_not_the_pages_video(site, head, body):
    assert videos(site, head, f"text {body}") == ([], [])
