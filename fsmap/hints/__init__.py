"""Looks for the faults that show only in a whole site. Their names and words are in `fsmap.messages`."""
