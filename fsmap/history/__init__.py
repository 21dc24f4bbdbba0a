"""Finds and reads what was published before: in the output folder, in git, at `--previous` and in the state folder."""
