"""Whatever the official schemas reject in a damaged copy of a good sitemap, validate must reject too."""

import copy
import random

import pytest
from lxml import etree

from fsmap.commands.validate.checks import NAMESPACE
from tests.commands.validate.support import check, index, url, urlset
from tests.support import BASE, schema

COPIES = 2500
FIELDS = "<lastmod>2024-01-08T09:30:00.5+01:00</lastmod><changefreq>daily</changefreq><priority>0.5</priority>"
GOOD = {
    "list": urlset(url(f"{BASE}/a?b=%20&amp;c", FIELDS), url(f"{BASE}/b", "<lastmod>2024-02-29</lastmod>")),
    "index": index(f"{BASE}/a.txt", f"{BASE}/b.txt").replace("</loc>", "</loc><lastmod>2024-01-08</lastmod>"),
}
NAMES = ["urlset", "sitemapindex", "url", "sitemap", "loc", "lastmod", "changefreq", "priority", "Loc", "title"]
SPACES = [NAMESPACE, NAMESPACE, NAMESPACE, "", NAMESPACE + "/"]
ATTRIBUTES = ["id", "{http://www.w3.org/XML/1998/namespace}lang", "{http://www.w3.org/2001/XMLSchema-instance}nil"]
VALUES = [
    *("", " ", "x", "http://a.b", f"{BASE}/{'a' * 2040}", f"{BASE}:/", f"{BASE}/#a#b", "https://a@b@e.test/"),
    *("2024", "2024-01", "0000-01-01", "2024-13-01", "2024-01-08T09:30Z", "2024-01-08T09:30:60Z", "2024-01-08Z"),
    *("2024-01-08T09:30:00+14:01", "2024-01-08 09:30:00Z", " daily", "sometimes", "-0.1", "1.0001", "1e-1", "NaN"),
    *(".", "+.5", "1.", "0." + "3" * 40),
]
CHARACTERS = "0123456789-+:.TZz %#[]@/?&<>\"'\\\t\n\xa0\u0661\u2003é"


def damage_bytes(data, chance):
    at = chance.randrange(len(data))
    inserted = chance.choice([b"", chance.randbytes(1), chance.choice(CHARACTERS).encode()])
    return data[:at] + inserted + data[at + chance.choice([0, 1, 1, 5, len(data)]) :]


def damage_tree(data, chance):
    root = etree.fromstring(data)
    for _ in range(chance.choice([1, 1, 2])):
        nodes = list(root.iter())
        node, other = chance.choice(nodes), chance.choice(nodes)
        match chance.randrange(7):
            case 0 if node is not root:
                node.getparent().remove(node)
            case 1:
                other.insert(chance.randint(0, len(other)), copy.deepcopy(node))
            case 2 if node is not root:
                node.getparent().insert(chance.randrange(4), node)
            case 3:
                node.tag = etree.QName(chance.choice(SPACES) or None, chance.choice(NAMES))
            case 4:
                node.set(chance.choice(ATTRIBUTES), "true")
            case 5 if node is not root:
                node.tail = chance.choice(CHARACTERS)
            case _:
                node.text = chance.choice(VALUES)
    return etree.tostring(root)


def damage_value(data, chance):
    root = etree.fromstring(data)
    node = chance.choice([node for node in root.iter() if not len(node)])
    at = chance.randint(0, len(node.text))
    node.text = node.text[:at] + chance.choice(["", *CHARACTERS]) + node.text[at + chance.randrange(2) :]
    return etree.tostring(root)


def passes_schemas(data):
    try:
        return schema().validate(etree.fromstring(data))
    except etree.XMLSyntaxError:
        return False


def is_rejected(file):
    """For the file's own faults: an index's parts are never there, which must not count."""
    names = {each.check.name for each in check(file).findings if each.check.severity == "error"}
    return bool(names - {"missing-part", "unreadable-part"})


@pytest.mark.parametrize("kind", GOOD)
@pytest.mark.long
def test_what_the_schemas_reject_is_rejected(site, kind):
    good, chance = GOOD[kind].encode(), random.Random(kind)
    assert passes_schemas(good)
    assert not is_rejected(site.write("s.xml", good))
    copies = {chance.choice([damage_bytes, damage_tree, damage_value])(good, chance) for _ in range(COPIES)}
    bad = sorted(data for data in copies if not passes_schemas(data))
    assert len(bad) > COPIES / 3
    assert [data for data in bad if not is_rejected(site.write("s.xml", data))] == []
