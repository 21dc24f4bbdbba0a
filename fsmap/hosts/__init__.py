"""Models how each host responds to a URL. `host.py` says how to add a host, and `server.py` has `respond`.

docs/hosts.md gives the main rules. The details of each model are:

- Apache: A crawler has no login, and none of the IP addresses that a rule names. The modules of the supported
  directives count as loaded. A RewriteCond is evaluated if it depends only on the request and the files, with the
  scheme and host of the base URL. DirectoryIndex overrides `--index-name`. Two kinds of rule are ignored: one that
  would redirect the base URL itself to another scheme or host, and one that refuses every URL to some clients.
- Netlify: The first matching line wins. It overrides a file only if it is forced. A line with `Role` needs a login.
- Cloudflare: The first matching line wins. `301!` and lines past the host's limits are ignored. Pages never uploads
  /functions/ but Workers does, so that folder is left out only if Wrangler's file shows a Pages project.
- Vercel: The order is bulk redirects, `cleanUrls`, `trailingSlash`, `routes`, `redirects`, `headers`, files and
  `rewrites`. Even with `trailingSlash` true, a name with a dot has no slash, so `v1.2/index.html` is `/v1.2`.
- Firebase: The rules are those of the site whose `public` is the root. A `regex` must match the whole path.
- Azure: The first matching route wins. `globalHeaders` and `navigationFallback` also apply.
- GitLab: The first matching line wins, and only where there is no file. The whole file is ignored if it is over 64 KB,
  or if a line is malformed or ends in a comment. Lines past 1,000 are ignored, and a path with `%` never matches.
- No host: In `_headers`, a later block replaces an earlier block's header. A line that would hide every page is obeyed
  only if it exempts some page or folder.

In these models, a redirect keeps the request's query, unless its target has one. The real Vercel and Firebase join the
two queries, and the real Azure drops the request's. A URL may omit only the suffix `.html`, except that on Apache,
nginx and unknown hosts it may omit `.htm`, `.xhtml` and `.shtml` too. File names are percent-encoded as by JavaScript's
`encodeURIComponent`, because Cloudflare Workers redirects any other encoding, and S3 needs `+` as `%2B`.

The tests compare each model with the host's own code, on random rules and URLs. They find only these differences:

- Apache 2.4.72: The target of a relative redirect with no RewriteBase is unknown here. So is the result of `[N]`, and
  of an `[R]` with no `[L]` that another rule rewrites. A folder with no index is 404, where a server may list it. A
  rewrite that grows for ever is 500, where Apache ends at 403.
- netlify-redirector 0.5.0: That package has no Pretty URLs. A rule that names a query has an unknown result here.
- @cloudflare/pages-shared 0.13: With no 404.html, Pages serves the home page for a missing URL. Here it is 404.
- @vercel/routing-utils 6.6.1: There are none, but that package only makes the routes and does not run them.
- superstatic 10.0.0 (Firebase): The emulator ignores letter case for a redirect with `:name` in its target.
- @azure/static-web-apps-cli 2.0.10: `/a*` is a prefix here, and not in the emulator.

These are not compared with any host's code: netlify.toml, Workers, Vercel's bulk redirects, Azure's headers, fallback
and URL style, the ignore lists, GitHub and GitLab. Nor is the assumption that Netlify's header pattern `/a/*` does not
match `/ab`.
"""
