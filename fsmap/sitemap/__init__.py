"""The files: their entries, extensions and parts, reading them, and putting them in place."""
