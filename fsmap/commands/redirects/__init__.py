"""`fsmap redirects` finds the published addresses that would lead nowhere."""
