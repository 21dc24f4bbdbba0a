"""The site as it is now: each page found, judged and dated, as far as that needs no history."""
