"""The commands, each in one module or package with its printing. `app` is the entry point."""
