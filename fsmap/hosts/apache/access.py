"""Works out whether a crawler is let in, from `Require` and from the older `Order`, `Allow`, `Deny` and `Satisfy`.

A crawler has no login, and has none of the IP addresses that a file names. The result of each test is True if the
crawler gets in, False if it does not, and None if that is unknown.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fsmap.hosts.apache.sections import ByFileName, Section, container_applies, covers_get
from fsmap.hosts.apache.syntax import Directive
from fsmap.hosts.files import check_pattern, report_mistake
from fsmap.hosts.responses import Request, Response
from fsmap.scan.tally import Tally

_OLD_STYLE = ("order", "allow", "deny", "satisfy")
_NEEDS_A_LOGIN = re.compile(r"valid-user|user|group|(?:ldap|dbd|dbm|file)-[\w-]+")
_IP_ADDRESS = re.compile(r"[\d./]+|(?=.*:)[\da-f:./]+|localhost")
_DEFAULT_ORDER = "deny,allow"
_ORDERS = (_DEFAULT_ORDER, "allow,deny", "mutual-failure")
_OPENNESS = {False: 0, None: 1, True: 2}


class AccessPolicy(NamedTuple):
    """Whether one section of a file lets a crawler in, according to one style of access directive.

    The new style is `Require`, and the old style is `Order`, `Allow`, `Deny` and `Satisfy`. A policy replaces any
    earlier policy of the same style.
    """

    is_old_style: bool
    is_open: bool | None
    place: str = ""
    is_sure: bool = True  # whether it certainly applies
    satisfy_any: bool = False  # whether it is enough to pass either the new-style or the old-style policy
    asks_for_login: bool = False


_DEFAULT_NEW_STYLE = AccessPolicy(is_old_style=False, is_open=True)
_DEFAULT_OLD_STYLE = AccessPolicy(is_old_style=True, is_open=True)


def refusal_of(request: Request, policies: ByFileName[AccessPolicy], name: str) -> Response | None:
    """Return the 401 or 403 for a file with this name, or None if the crawler is let in."""
    new_style = _DEFAULT_NEW_STYLE
    old_style = _DEFAULT_OLD_STYLE
    for policy, surely_matches in policies.matching(name):
        if policy.place in request.ignored_places:
            continue
        if policy.is_old_style:
            old_style = _merged(old_style, policy, surely_matches)
        else:
            new_style = _merged(new_style, policy, surely_matches)

    stricter, laxer = sorted((new_style, old_style), key=_openness)
    deciding = laxer if old_style.satisfy_any else stricter
    if deciding.is_open:
        return None
    is_closed = None if deciding.is_open is None else True
    if not request.rule_applies(is_closed, deciding.place):
        return None
    status = 401 if deciding.asks_for_login else 403
    return Response(status, deciding.place, cause="it needs a login, or access is denied")


def _openness(policy: AccessPolicy) -> tuple[int, bool]:
    return _OPENNESS[policy.is_open], policy.asks_for_login


def _merged(earlier: AccessPolicy, later: AccessPolicy, surely_matches: bool) -> AccessPolicy:
    """Return the policy in force when `later` follows `earlier`.

    That is `later` if it certainly applies. Otherwise the result's `is_open` is None (unknown) unless the two agree.
    """
    if surely_matches and later.is_sure:
        return later
    is_open = earlier.is_open if earlier.is_open == later.is_open else None
    responsible = later if earlier.is_open else earlier
    return responsible._replace(is_open=is_open, satisfy_any=earlier.satisfy_any or later.satisfy_any)


def policies_in(sections: list[Section], tally: Tally) -> Iterator[tuple[Section, AccessPolicy]]:
    """Yield each access policy in a file, with its section."""
    for section in sections:
        policies = [*_new_style_policies(section.directives, tally), *_old_style_policies(section.directives, tally)]
        if policies:  # Most other `<FilesMatch>` sections are about caching, so their patterns do not matter.
            check_pattern(section.names, section.place, tally)
        for policy in policies:
            yield section, policy


def _new_style_policies(directives: list[Directive], tally: Tally) -> Iterator[AccessPolicy]:
    """Yield a policy for the `Require` lines that certainly apply, and then one for those that may apply."""
    merges_with_earlier = any(line.name == "authmerging" and line.text.lower() != "off" for line in directives)
    for is_sure in (True, False):
        lines = [line for line in directives if line.name.startswith("require") and line.is_sure == is_sure]
        if not lines:
            continue
        results = list(_require_results(lines, tally))
        yield AccessPolicy(
            is_old_style=False,
            is_open=_any(results) if results else True,
            place=lines[0].place,
            is_sure=is_sure and not merges_with_earlier,
            asks_for_login=any(map(_asks_for_login, lines)),
        )


def _asks_for_login(line: Directive) -> bool:
    if line.children:
        return any(map(_asks_for_login, line.children))
    return bool(_NEEDS_A_LOGIN.match(line.text))


def _require_results(lines: Iterable[Directive], tally: Tally) -> Iterator[bool | None]:
    """Yield, for each `Require` line or container, whether it lets a crawler in, or None if that is unknown.

    `Require not` and `<RequireNone>` are skipped, because they name particular visitors to keep out.
    """
    for line in lines:
        if not line.is_for_get or line.name == "requirenone":
            continue
        if line.children is None:
            if line.name == "require" and not line.text.lower().startswith("not "):
                yield _require_result(line, tally)
        elif line.name in ("requireany", "requireall"):
            results = list(_require_results(line.children, tally))
            if results:
                yield _any(results) if line.name == "requireany" else _all(results)
        else:
            applies = covers_get(line) if line.name.startswith("limit") else container_applies(line)
            if applies is not False:
                for result in _require_results(line.children, tally):
                    yield result if applies else None


def _require_result(line: Directive, tally: Tally) -> bool | None:
    """Return whether one `Require` line lets a crawler in, or None if that is unknown."""
    kind, *values = line.lower_case_words or [""]
    if _NEEDS_A_LOGIN.fullmatch(kind):
        return False
    if "${" in line.text:
        return None
    if kind in ("all", ""):
        is_in_lower_case = "all" in line.words  # Apache does not accept `All`.
        if values not in (["granted"], ["denied"]) or not is_in_lower_case:
            advice = "write Require all granted, or Require all denied, with no comment after it"
            report_mistake(advice, line.place, tally)
        return values[:1] == ["granted"]
    if kind in ("ip", "host"):
        return _any(map(_includes_crawlers, values))
    if kind == "method":
        return "get" in values or "head" in values
    if kind == "local":
        return False
    return None


def _old_style_policies(directives: list[Directive], tally: Tally) -> Iterator[AccessPolicy]:
    """Yield the policies for a section's `Order`, `Allow`, `Deny` and `Satisfy` lines.

    The first is for the lines that certainly apply. If other lines may apply too, an uncertain policy for all the lines
    follows.
    """
    lines = [line for line in directives if line.name in _OLD_STYLE]
    sure_lines = [line for line in lines if line.is_sure]
    if sure_lines:
        yield _old_style_policy(sure_lines, tally)
    if len(sure_lines) < len(lines):
        yield _old_style_policy(lines, Tally())._replace(is_sure=False)


def _old_style_policy(lines: list[Directive], tally: Tally) -> AccessPolicy:
    order = _DEFAULT_ORDER
    satisfy_any = False
    place = lines[0].place
    allow_matches: list[bool | None] = []
    deny_matches: list[bool | None] = []
    for line in lines:
        if not line.is_for_get:
            continue
        first, *others = line.lower_case_words or [""]
        if line.name == "satisfy":
            satisfy_any = first == "any"
        elif line.name == "order":
            order = first + others[0] if others and first.endswith(",") else first
            if others or order not in _ORDERS:
                report_mistake(
                    "write Order allow,deny or Order deny,allow, with no space after the comma", line.place, tally
                )
        elif first != "from" or not others:
            report_mistake(f"write {line.name.title()} from, then all or some IP addresses", line.place, tally)
        elif line.name == "allow":
            allow_matches += map(_includes_crawlers, others)
        else:  # A list of hosts to keep out is not meant for search engines, so only `all` and `env=` count.
            deny_matches += [_includes_crawlers(who) for who in others if who == "all" or who.startswith("env=")]
            if "all" in others:
                place = line.place

    is_allowed = _any(allow_matches)
    is_not_denied = _not(_any(deny_matches))
    combine = _any if order == _DEFAULT_ORDER else _all
    is_open = combine([is_allowed, is_not_denied])
    return AccessPolicy(is_old_style=True, is_open=is_open, place=place, satisfy_any=satisfy_any)


def _includes_crawlers(who: str) -> bool | None:
    """Return whether an address, a range or a host name includes the crawlers, or None if that is unknown."""
    if who == "all" or who.endswith("/0"):
        return True
    return False if _IP_ADDRESS.fullmatch(who) else None


def _not(result: bool | None) -> bool | None:
    return None if result is None else not result


def _any(results: Iterable[bool | None]) -> bool | None:
    values = set(results)
    if True in values:
        return True
    return None if None in values else False


def _all(results: Iterable[bool | None]) -> bool | None:
    values = set(results)
    if False in values:
        return False
    return None if None in values else True
