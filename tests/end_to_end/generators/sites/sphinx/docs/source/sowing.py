def sow():
    """Put a seed in the ground."""
