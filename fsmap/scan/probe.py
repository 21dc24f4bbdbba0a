"""Answers questions about single paths without listing any folder: whether they exist, and which rules apply."""

from functools import lru_cache

from fsmap.scan.folders import Listing, NameRules
from fsmap.scan.rulefiles import RuleFiles, Where, files_by_path, with_files_of_folder
from fsmap.scan.skips import Skip
from fsmap.scan.tree import Tree, folder_of, folders_down_to
from fsmap.system.textfile import name_bytes


class Probe:
    """An object that looks up single paths on disk, and caches the rule files that it reads."""

    def __init__(self, tree: Tree, rules: NameRules) -> None:
        self.tree = tree
        self._rules = rules
        self._files_by_path = files_by_path(rules.inputs, tree)
        self._with_own_files = lru_cache(maxsize=1024)(self._read_own_files)

    def is_file(self, path: bytes) -> bool:
        return self.tree.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return self.tree.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        """Return the rule files that apply in a folder. The folder need not exist."""
        files = self._files_by_path
        for ancestor in folders_down_to(folder):
            files = self._with_own_files(ancestor, files)
        return files

    def skip_by_name(self, path: bytes) -> Skip | None:
        """Return why the file, or a folder above it, is left out because of its name. Return None if neither is."""
        folders_above = folders_down_to(path)[1:]
        for step in (*folders_above, path):
            listing = self._listing_with_only(step)
            self._rules.check_names(listing)
            if listing.skips:
                return listing.skips[0]
        return None

    def _listing_with_only(self, path: bytes) -> Listing:
        """Return a listing of the path's parent folder, as if it held nothing else."""
        parent = folder_of(path.removesuffix(b"/"))
        name = path.removeprefix(parent)
        rule_files = self.rule_files(parent)
        if name.endswith(b"/"):
            return Listing(parent, rule_files, files=[], pages=[], folders=[name[:-1]])
        return Listing(parent, rule_files, files=[name], pages=[name], folders=[])

    def _read_own_files(self, folder: bytes, inherited: RuleFiles) -> RuleFiles:
        """Return the inherited rule files, followed by the folder's own."""
        kinds = (Where.ANY_FOLDER,) if folder else (Where.ANY_FOLDER, Where.ROOT)
        inputs = [each for each in self._rules.inputs if each.where in kinds]
        present = [each for each in inputs if each.compute or self.is_file(folder + name_bytes(each.name))]
        return with_files_of_folder(inherited, present, folder, self.tree.real(folder), self.tree)
