"""What was published before: in the output folder, at `--previous`, and in the saved copy."""
