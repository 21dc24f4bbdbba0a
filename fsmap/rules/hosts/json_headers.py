"""The two ways in which the hosts' JSON files give headers."""

from fsmap.rules.hosts.documents import Fields
from fsmap.rules.hosts.edits import HEADERS_THAT_COUNT, HeaderEdit


def edits_in_list(block: Fields) -> list[HeaderEdit]:
    """For `"headers": [{"key": NAME, "value": VALUE}]`."""
    named = [(header.text("key").lower(), header) for header in block.tables("headers")]
    return [
        HeaderEdit("set", name, each.text("value"), each.place) for name, each in named if name in HEADERS_THAT_COUNT
    ]


def edits_in_object(headers: Fields) -> list[HeaderEdit]:
    """For `{NAME: VALUE}`."""
    names = [name for name in headers.values if name.lower() in HEADERS_THAT_COUNT]
    return [HeaderEdit("set", name.lower(), headers.text(name), headers.place) for name in names]
