"""Looks for problems that show only in the site as a whole. The text of each message is in `fsmap.messages`."""
