"""Tests which images `--images` lists."""

import pytest

from tests.sitemap.extensions.support import html, tags
from tests.support import page


def test_images_are_the_contents_own_and_absolute(site):
    body = '<img src="b c.png"><img src="/x?a=1&amp;b=2"><img src="data:,"><img src="b c.png"><img src="//cdn.test/i">'
    site.write("d/a.html", f'<header><img src="logo.png"></header><main>{body}<nav><img src="next.png"></nav></main>')
    site.write("many.html", page("".join(f'<img src="{number}.png">' for number in range(1200))))
    site.build(images=True)
    images = tags(site, "<image:loc>(.*?)<")
    assert images["/d/a.html"] == ["/d/b%20c.png", "/x?a=1&amp;b=2", "https://cdn.test/i"]
    assert len(images["/many.html"]) == 1000


@pytest.mark.parametrize(
    ("body", "images"),
    [
        ('<img src="a.png" srcset="b.png 900w">', ["/a.png"]),
        ('<img srcset="s.png 400w, l.png 1200w,m.png 800w">', ["/l.png"]),
        ('<img srcset="one.png, two.png 2x, half.png 1.5x">', ["/two.png"]),
        ('<img srcset="/w_1,h_1/a.png 100w, /w_9,h_9/a.png 900w">', ["/w_9,h_9/a.png"]),
        ('<img src="data:image/gif;base64,R0lG" srcset="real.png 2x">', ["/real.png"]),
        ('<img src="blank.gif" data-src="real.png">', ["/real.png"]),
        ('<picture><source srcset="a.avif 2x"><img src="a.jpg"></picture>', ["/a.jpg"]),
        ('<picture><source srcset="s.webp 10w"><source srcset="l.webp 90w"><img alt=""></picture>', ["/l.webp"]),
        ('<img alt=""><img src=""><img srcset=" , ">', []),
    ],
)
def test_which_file_stands_for_an_image(site, body, images):
    site.write("a.html", html(body=body))
    site.build(images=True)
    assert tags(site, "<image:loc>(.*?)<") == {"/a.html": images}


@pytest.mark.parametrize(("bot", "images"), [("robots", []), ("Googlebot", []), ("otherbot", ["/a.png"])])
def test_noimageindex_keeps_the_page_and_not_its_images(site, bot, images):
    site.write("a.html", html(f'<meta name="{bot}" content="follow, NoImageIndex">', '<img src="a.png">'))
    site.build(images=True)
    assert tags(site, "<image:loc>(.*?)<") == {"/a.html": images}
