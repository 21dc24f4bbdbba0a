"""Files on disk: which there are, and which have changed since the last look."""
