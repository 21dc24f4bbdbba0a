"""Tests which cells of a list are its URLs and dates. In these lists, `@` stands for the site's origin."""

import pytest

from fsmap.errors import UsageError
from fsmap.site.url_list import url_lines
from tests.support import BASE

DAY = "2024-01-08"


def read(text):
    """Return the URLs with their dates, and the rows that are not URLs with their places."""
    lines = list(url_lines(text.replace("@", BASE), "f"))
    urls = {line.reference.replace(BASE, "@"): line.date for line in lines if line.is_url}
    return urls, [f"{line.place} {line.reference}" for line in lines if not line.is_url]


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (f"Page,URL,Updated\nGreen peas,@/1,{DAY}", "@/1"),
        (f"Page,URL,Updated\npeas,/1,{DAY}", "/1"),
        (f"Page,URL,Updated\nGreen peas,shop,{DAY}", "shop"),
        (f"Location;Website;Updated\nLeeds;@/1;{DAY}\nYork;;\nHull;;", "@/1"),
        (f"path,title,date,permalink\ncontent/peas.md,Peas,{DAY},@/1", "@/1"),
        (f"Bild;Seite;Datum\n@/1.jpg;@/1;{DAY}", "@/1"),
        (f"Titel;Seite;Datum\n\nErbsen;@/1;{DAY}", "@/1"),
        (f'Titel;Seite;"Letzte\nÄnderung"\n"Grüne\nErbsen";@/1;{DAY}', "@/1"),
        (f'Our 12" pots\nurl,lastmod\n/1,{DAY}', "/1"),
        (f"Found on,URL,Updated\n@/,@/1,{DAY}", "@/1"),
        (f"url,found on,lastmod\nshop,@/,{DAY}", "shop"),
        (f"page,photo,lastmod\nshop,@/1.jpg,{DAY}", "shop"),
        (f"page,notes,lastmod\nshop,/old,{DAY}", "shop"),
        (f"Page,Ziel,Datum\nErbsen,/1,{DAY}", "/1"),
        (f"shop\t{DAY}\t@/", "shop"),
        (f"Seite,Quelle,Datum\n/1,https://other.test/,{DAY}", "/1"),
        (f"page,referrer,lastmod\nshop,@/,{DAY}", "shop"),
        (f"# from the shop, @/admin\nurl,lastmod\n/1,{DAY}", "/1"),
        (f"Green peas\t@/1\t{DAY}", "@/1"),
        (f"Peas,@/1,{DAY}", "@/1"),
        (f"shop\t@/1.jpg\t{DAY}", "shop"),
        (f"shop {DAY} # see, @/1", "shop"),
    ],
)
def test_the_column_of_urls(text, url):
    assert read(text) == ({url: DAY}, [])


@pytest.mark.parametrize(
    ("text", "date"),
    [
        (f"URL,Modified by,Last modified\n/1,Ann,{DAY}", DAY),
        (f"URL,Times edited,Last modified\n/1,3,{DAY}", DAY),
        (f"URL,Changed,When\n/1,yes,{DAY}", DAY),
        (f"URL,Model,Date\n/1,T1000,{DAY}", DAY),
        (f"URL,Date,Updated\n/1,2020-01-01,{DAY}", DAY),
        ("URL,Modified by\n/1,user12", ""),
        (f"URL,Last modified,Date\n/1,,{DAY}", ""),
        (f"URL,Last crawled\n/1,{DAY}", ""),
        ('URL,Last crawled\n/1,"Jan 8, 2024"', ""),
    ],
)
def test_the_column_of_dates(text, date):
    assert read(text) == ({"/1": date}, [])


@pytest.mark.parametrize("text", ["url,lastmod\n/1,soon", f"url,lastmod,date\n/1,45335,{DAY}", "/0\n/1 two words"])
def test_a_badly_written_date_is_an_error(text):
    with pytest.raises(UsageError, match=r"f:2: .* is not a date"):
        read(text)


@pytest.mark.parametrize(
    ("text", "stray"),
    [
        ("url,lastmod\n@/1,\n@/2,\nTotal,", ["f:4 Total"]),
        ("url,lastmod\n@/1,\n@/2,\nGrand total,2", ["f:4 Grand total"]),
        ("Permalink\n@/1\n@/2", ["f:1 Permalink"]),
        ("Permalink\n@/1\n@/2\n\nTotal: 2", ["f:1 Permalink", "f:5 Total:"]),
        ("URL\n@/1\n@/2", []),
    ],
)
def test_a_bare_word_among_absolute_urls_is_marked(text, stray):
    assert read(text) == ({"@/1": "", "@/2": ""}, stray)


@pytest.mark.parametrize(
    "text",
    ["shop", "shop about-us", "shop /1", "shop /1 @/2 @/3", "shop about-us @/1", "a.html @/1", "a/b @/1", "a?b @/1"],
)
def test_elsewhere_a_relative_url_stays_one(text):
    assert read(text.replace(" ", "\n")) == (dict.fromkeys(text.split(), ""), [])


@pytest.mark.parametrize("text", [f"shop\nlinks\n/1 {DAY}", f"shop,\n/1,{DAY}"])
def test_a_word_that_is_taken_for_a_title_is_marked(text):
    assert read(text) == ({"/1": DAY}, ["f:1 shop"])
