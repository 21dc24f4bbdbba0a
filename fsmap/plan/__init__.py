"""From the surveyed site and its history to the new files: their dates, what changed, and the recent part."""
