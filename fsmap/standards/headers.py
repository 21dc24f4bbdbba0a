"""Reads what the response headers `X-Robots-Tag` and `Link` tell a search engine."""

import re

ROBOTS_HEADER = "x-robots-tag"
LINK_HEADER = "link"

_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_LINK = re.compile(r'<([^<>]*+)>((?:"[^"]*+"|[^,<"])*+)')
_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+(?:=\s*+(?:"([^"]*+)"|([^;\s]*+)))?')
_VARIANT_PARAMETERS = {"hreflang", "lang", "media", "type"}


def says_noindex(header: str) -> bool:
    """Return whether the value of one `X-Robots-Tag` header says `noindex` or `none` to all crawlers or to Googlebot.

    In `otherbot: noindex, nofollow`, both directives are for that crawler alone.
    """
    crawler = "googlebot"
    for directive in header.lower().split(","):
        name, colon, rest = map(str.strip, directive.partition(":"))
        names_a_crawler = colon and name not in _DIRECTIVES_WITH_VALUES and " " not in name
        if names_a_crawler:
            crawler = name
            name = rest
        if crawler == "googlebot":
            words = name.partition(":")[0].split()
            if "noindex" in words or "none" in words:
                return True
    return False


def canonical_references(header: str) -> list[str]:
    """Return the canonical links in the value of a `Link` header, without resolving them.

    A link with an `hreflang`, `lang`, `media` or `type` parameter is left out, because Google ignores it.
    """
    references = []
    for reference, text in _LINK.findall(header):
        parameters = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(text)}
        relations = parameters.get("rel", "").lower().split()
        if "canonical" in relations and _VARIANT_PARAMETERS.isdisjoint(parameters):
            references.append(reference.strip())
    return references
