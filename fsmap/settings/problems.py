"""Rewrites pydantic's validation errors as sentences that say how to fix a setting."""

import difflib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


def describe_problem(error: "ErrorDetails", key: str, valid_keys: list[str]) -> str:
    """Return what is wrong with a setting. `valid_keys` are the keys to suggest if this one is misspelled."""
    match error["type"]:
        case "extra_forbidden":
            return _describe_unknown_key(str(error["loc"][-1]).replace("_", "-"), valid_keys)
        case "missing":
            return "it is required."
        case "value_error":
            return error["msg"].removeprefix("Value error, ")
        case _ if key == "indexnow-key":  # The general message below would print the key.
            return "it should be text. Put it in quotes."
        case "tuple_type" | "model_type" if key == "rules":
            return "it should be a list of tables. Start each rule with [[rules]]."
        case _:
            requirement = error["msg"].removeprefix("Input ").replace("valid tuple", "list").replace("valid ", "")
            return f"{error['input']!r} {requirement}."


def _describe_unknown_key(key: str, valid_keys: list[str]) -> str:
    similar_keys = difflib.get_close_matches(key, valid_keys, n=1, cutoff=0.5)
    if similar_keys:
        return f"there is no such setting. Did you mean {similar_keys[0]}?"
    return "there is no such setting. Remove it; `fsmap build --help-all` lists the settings."
