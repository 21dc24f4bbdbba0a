"""Why a URL is in or out. `judge.RULES` is the one list of rules."""
