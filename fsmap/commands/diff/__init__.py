"""`fsmap diff` prints what a build would change."""
