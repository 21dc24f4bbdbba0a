"""Writes the text of the benchmarks' pages: a small one, and one like those of a real site."""

import random

BASE = "https://example.com"
PER_FOLDER = 100

_LINKS = "".join(f'<li><a href="/section-{number:02}/">Section {number}</a></li>' for number in range(12))
_TEXT = '<p>Sow the seed <em>thinly</em> in drills, and keep it moist. See the <a href="../">calendar</a>.</p>\n' * 21
_SMALL = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Page {{0}} | Example</title>
<meta name="viewport" content="width=device-width"><meta name="description" content="About page {{0}}">
<link rel="stylesheet" href="/style.css"></head>
<body><nav><ul>{_LINKS}</ul></nav><main><h1>Page {{0}}</h1>
{_TEXT}</main><footer>Example</footer></body></html>
"""
_SOWING = "Sow the seed thinly in drills when the soil is warm, and keep it moist until the first true leaves show"
_CODE = '<span class="line"><span class="name">depth</span> = <span class="number">2</span></span>\n' * 8
_VIDEO = '<video src="/sowing.mp4" poster="/sowing.jpg" controls></video>'
_PAGES_TO_A_VIDEO = 50


def usual_path(number: int) -> str:
    return f"section-{number // 10_000:02}/topic-{number // PER_FOLDER % 100:02}/page-{number}.html"


def small_page(number: int) -> str:
    """Return a page of about 3 KB."""
    return _SMALL.format(number)


def lifelike_page(number: int) -> str:
    """Return a page of about 25 KB, with a menu of 100 links, text, code, images and a translation."""
    dice, first = random.Random(number), number - number % PER_FOLDER
    twins = {"en": number & ~1, "fr": number | 1}
    links = "".join(f'<link rel="alternate" hreflang="{k}" href="{BASE}/{usual_path(v)}">' for k, v in twins.items())
    menu = "".join(
        f'<li class="menu-item"><a class="menu-link" href="page-{other}.html">Page {other}</a></li>\n'
        for other in range(first, first + PER_FOLDER)
    )
    return f"""<!doctype html>
<html lang="{"fr" if number % 2 else "en"}"><head><meta charset="utf-8"><title>Page {number} | Example</title>
<meta name="viewport" content="width=device-width"><meta name="description" content="About page {number}">
<link rel="canonical" href="{BASE}/{usual_path(number)}">{links}
<link rel="stylesheet" href="/style.css"><script src="/menu.js" defer></script></head>
<body><header class="site-header"><a href="/"><img src="/logo.svg" alt="Example"></a></header>
<div class="layout"><nav class="menu"><ul>{menu}</ul></nav>
<main><article><h1>Page {number}</h1>{"" if number % _PAGES_TO_A_VIDEO else _VIDEO}
{"".join(_section(number, part, dice) for part in range(6))}</article>
<div class="pager"><a rel="prev" href="page-{number - 1}.html">Previous</a></div></main></div>
<footer class="site-footer">Example</footer></body></html>
"""


def _section(number: int, part: int, dice: random.Random) -> str:
    def paragraph() -> str:
        text = " ".join(dice.choices(_SOWING.split(), k=70))
        return f'<p>{text}. See <a href="../../{usual_path(dice.randrange(number + 1))}">the <em>guide</em></a>.</p>\n'

    extra = ("", f'<img src="page-{number}-{part}.jpg" alt="Seedlings">', f"<pre><code>{_CODE}</code></pre>")[part % 3]
    return f'<h2 id="part-{part}">Part {part}</h2>\n{"".join(paragraph() for _ in range(5))}{extra}'


def rule_files() -> dict[str, str]:
    """Return a robots.txt and 1,000 redirects, a tenth of them patterns. None of them matches a page."""
    forbidden = "".join(f"Disallow: /private-{number}/\n" for number in range(20))
    moves = (
        f"/old/page-{number}.html /{usual_path(number)} 301!" if number % 10 else f"/old-{number}/* /new/:splat 301!"
        for number in range(1000)
    )
    return {"robots.txt": f"User-agent: *\n{forbidden}Disallow: /*?print\n", "_redirects": "\n".join(moves)}
