"""Settles the conditions that hold on any Apache 2.4, whatever the request."""

import operator
import re

from fsmap.rules.hosts.apache.syntax import Directive

# A site that names one of these relies on it. Any other module may well be missing.
_USUAL_MODULE = re.compile(r"(?:mod_)?(?:auth\w*|access_compat|alias|core|dir|headers|mime|rewrite|version)(?:\.c)?")
_VERSION_TEST = re.compile(r"(!?)(<=|>=|<|>|==?|)\s*([0-9]{1,4}(?:\.[0-9]{1,4}){0,2})")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OLDEST, _NEWEST = (2, 4, 1), (2, 4, 9999)


def holds(container: Directive) -> bool | None:
    """Whether the lines in a container count. None if the files do not show that."""
    text = " ".join(container.words)
    if container.name == "ifmodule" and _USUAL_MODULE.fullmatch(text.removeprefix("!").removesuffix("_module")):
        return not text.startswith("!")
    if container.name == "ifversion" and (test := _VERSION_TEST.fullmatch(text)):
        version, compare = (*map(int, test[3].split(".")), 0, 0)[:3], _COMPARISONS.get(test[2], operator.eq)
        is_between = _OLDEST <= version <= _NEWEST
        return None if is_between else compare(_OLDEST, version) != bool(test[1])
    return None


def covers_get(limit: Directive) -> bool:
    """For `<Limit>` and `<LimitExcept>`. To Apache, HEAD is GET."""
    return {"GET", "HEAD"}.isdisjoint(limit.words) == (limit.name == "limitexcept")
