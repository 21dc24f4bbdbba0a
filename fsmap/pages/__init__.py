"""One file's verdict: its URL, or the reason why it has none."""
