import os
import sys
import time
from collections.abc import Iterator
from urllib.parse import quote

from xml_sitemap_writer import XMLSitemap


def pages(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if entry.is_dir():
            yield from pages(entry.path)
        elif entry.name.endswith(".html"):
            yield entry


root, out, base = sys.argv[1:]
with XMLSitemap(out, base) as sitemap:
    for page in pages(root):
        lastmod = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(page.stat().st_mtime))
        sitemap.add_url(quote(page.path.removeprefix(root)), lastmod)
