"""The commands, and all printing. Each command is a module with a function named `command`."""
