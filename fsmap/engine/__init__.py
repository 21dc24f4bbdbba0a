"""The update, from the lock on the output folder to the summary."""
