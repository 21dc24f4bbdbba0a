"""Models mod_rewrite: `RewriteRule`, `RewriteCond` and the directives that configure them.

`rules.py` parses the rules, and `config.py` works out which of them count in a folder. `apply.py` runs them on a
request, and `state.py` expands their variables and tests their conditions.

A condition's value is known if it follows from the request, the base URL and the files. Cookies and clients are not.
"""
