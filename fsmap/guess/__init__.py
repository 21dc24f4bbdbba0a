"""Works out the settings that are not given, from the project and the built site. It runs none of their code.

`locate` finds the root, the base URL and the host, once for a run. `work_out` finds the rest, for each update.
docs/guesses.md gives the main rules, and `generators.py` names each generator's files and keys. The details are:

- The base URL comes from a CNAME first. Next come the existing sitemap, the canonical links and the links between
  pages. Last come the generator's settings, robots.txt and a GitHub remote. A dev server's URL is never used, and
  neither is the `https://example.org/` that a template came with.
- A GitHub remote gives `OWNER.github.io` if the repository has that name. It gives `OWNER.github.io/REPOSITORY/` if
  the root has `.nojekyll`. It also does if the root is `.` or `docs`, the project has no host's file, and that URL is
  mentioned in README.md, in .asf.yaml or in the pages' links.
- The remote gives `PROJECT.apache.org` if that URL is mentioned, and .asf.yaml has `publish` with no `subdir`,
  `hostname` or `type`.
- The host comes from its settings file, or from `.assetsignore`. Weaker signs count only if the root has no other
  host's rule file. They are the host's own domain, a `pages` job in .gitlab-ci.yml, and a CNAME.
- With VERCEL set, the root is `.vercel/output/static` if the site was built or copied there. With NETLIFY or CF_PAGES
  set, Nuxt's `.output/public` becomes `dist`.
- A generator's sitemap hides the pages that it omits, unless it was copied from the sources, is tracked by git, or is
  older than the pages. A hidden page returns when the generator lists it, or writes it again with no sitemap. Pages
  that an incremental Sphinx build did not write stay as they were, hidden or listed.
"""
