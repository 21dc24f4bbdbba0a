"""What the host would answer for a URL, by its own rule files. `kinds` has the rules, and loads a parser on demand."""
