import os
import shutil

import pytest

from tests.dates.support import blocks, commit, init, shell
from tests.support import PROJECT, git, package


@pytest.fixture(scope="session")
def framework(tmp_path_factory):
    """The manual's configuration, and where pre-commit installed the hook from the package index."""
    package("pre_commit")
    folder = tmp_path_factory.mktemp("framework")
    with pytest.MonkeyPatch.context() as patch:  # unlike the tests, this keeps the user's proxies and pip cache
        for name in [name for name in os.environ if name.startswith("GIT_") and not name.startswith("GIT_SSL")]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        copy = init(folder / "fsmap")
        shutil.copytree(PROJECT / "fsmap", copy / "fsmap", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
            shutil.copy(PROJECT / name, copy)
        git(copy, "config", "user.name", "test")
        git(copy, "config", "user.email", "test@example.com")
        commit(copy, 0)
        (config,) = blocks("hook.md", "Setting up", "yaml")
        config = config.replace("https://github.com/OWNER/fsmap", copy.as_posix())
        config = config.replace("rev: main", f"rev: '{git(copy, 'rev-parse', 'HEAD').strip()}'")
        (copy / ".pre-commit-config.yaml").write_text(config)
        done = shell("pre-commit install-hooks", copy, PRE_COMMIT_HOME=folder / "home")
    assert done.returncode == 0, done.stdout + done.stderr
    return config, folder / "home"
