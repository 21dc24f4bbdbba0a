import ast
from collections import Counter

from tests.support import PROJECT


def test_no_two_classes_share_a_name():
    modules = [ast.parse(path.read_bytes()) for path in (PROJECT / "fsmap").rglob("*.py")]
    names = Counter(node.name.lstrip("_") for each in modules for node in each.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
