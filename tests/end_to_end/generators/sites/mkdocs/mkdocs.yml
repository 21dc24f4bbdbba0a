site_name: Seeds
site_url: https://e.test/docs/
theme: {name: readthedocs, custom_dir: overrides}
draft_docs: kale.md
plugins:
  - search
  - redirects: {redirect_maps: {old.md: about.md}}
