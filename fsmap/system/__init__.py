"""Wraps what fsmap needs from the machine, such as files, locks, git and HTTP. None of it knows of sitemaps."""
