"""Helps the tests to write pages with metadata, and to read the extensions' tags from a sitemap."""

import json
import re
from datetime import UTC, datetime

from lxml import etree

from tests.support import BASE, NS

NOW = 1_700_000_000  # 2023-11-14T22:13:20Z
HOUR = 3600


def tags(site, pattern):
    """Return what the pattern finds in each entry, by URL."""
    lines = b"".join(site.parts().values()).decode().replace(BASE, "").splitlines()
    return {re.search("<loc>(.*?)<", line)[1]: re.findall(pattern, line) for line in lines if line.startswith("<url>")}


def alternates(site):
    return {url: dict(found) for url, found in tags(site, 'hreflang="(.*?)" href="(.*?)"').items()}


def fields(data, element):
    """Return each entry's elements of this kind, by URL. Each is a dict of its children's texts, by local name."""
    return {
        entry.findtext(NS + "loc").removeprefix(BASE): [
            {etree.QName(leaf).localname: leaf.text for leaf in each.iter() if not len(leaf)}
            for each in entry.iterfind("{*}" + element)
        ]
        for entry in etree.fromstring(data).iterfind(NS + "url")
    }


def html(head="", body="text", lang="en", title="A title"):
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{title}</title>{head}</head><body><p>{body}</p></body></html>'
    )


def links(**targets):
    """`x_default` stands for `x-default`."""
    each = ((code.replace("_", "-"), href) for code, href in targets.items())
    return "".join(f'<link rel="alternate" hreflang="{code}" href="{href}">' for code, href in each)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def json_ld(kind, **properties):
    text = json.dumps({"@context": "https://schema.org", "@type": kind, **properties}).replace("</", "<\\/")
    return f'<script type="application/ld+json">{text}</script>'


def w3c(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def article(seconds, **more):
    return html(meta("article:published_time", w3c(seconds)), **more)
