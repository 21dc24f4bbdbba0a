- id: fsmap
  name: fsmap
  description: Keeps the sitemap in step with the staged pages.
  entry: fsmap hook
  language: python
  # pre-commit passes no deleted files, and a deletion changes the sitemap too.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: fsmap-stage
  name: fsmap
  description: Keeps the sitemap in step with the staged pages, and stages it.
  entry: fsmap hook --stage
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
