"""Looks at single paths, without listing any folder: whether they exist, and which rules apply to them."""

from functools import lru_cache

from fsmap.scan.folders import Listing, NameRules
from fsmap.scan.rulefiles import RuleFiles, Where, files_by_path, with_files_of_folder
from fsmap.scan.skips import Skip
from fsmap.scan.tree import Tree, folder_of, folders_down_to
from fsmap.system.textfile import name_bytes


class Probe:
    def __init__(self, tree: Tree, rules: NameRules) -> None:
        self.tree, self._rules = tree, rules
        self._files_by_path = files_by_path(rules.inputs, tree)
        self._with_own_files = lru_cache(maxsize=1024)(self._read_own_files)

    def is_file(self, path: bytes) -> bool:
        return self.tree.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return self.tree.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        """The rule files that apply in the folder, which need not exist."""
        files = self._files_by_path
        for each in folders_down_to(folder):
            files = self._with_own_files(each, files)
        return files

    def skip_by_name(self, path: bytes) -> Skip | None:
        """Why the file, or a folder above it, is left out by name."""
        for step in (*folders_down_to(path)[1:], path):
            parent = folder_of(step.removesuffix(b"/"))
            name = step.removeprefix(parent)
            files, folders = ([], [name[:-1]]) if name.endswith(b"/") else ([name], [])
            self._rules.check_names(listing := Listing(parent, self.rule_files(parent), files, files, folders))
            if listing.skips:
                return listing.skips[0]
        return None

    def _read_own_files(self, folder: bytes, above: RuleFiles) -> RuleFiles:
        kinds = (Where.ANY_FOLDER,) if folder else (Where.ANY_FOLDER, Where.ROOT)
        inputs = [each for each in self._rules.inputs if each.where in kinds]
        present = [each for each in inputs if each.work_out or self.is_file(folder + name_bytes(each.name))]
        return with_files_of_folder(above, present, folder, self.tree.real(folder), self.tree)
