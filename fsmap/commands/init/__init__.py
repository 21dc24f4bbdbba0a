"""What `fsmap init` adds to the guesses: the text of the settings file, and the next steps."""
