"""Has a module or package for each command, with its printing. `app` is the entry point."""
