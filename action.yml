name: fsmap
description: Turns a folder of static files into a sitemap with true dates.
branding:
  icon: map
  color: green

inputs:
  root:
    description: The folder with the site's files. fsmap finds it by itself in most generators' projects.
  base-url:
    description: The site's URL, like https://example.com. fsmap finds it by itself if the project names it.
  config:
    description: The settings file. By default fsmap.toml, else pyproject.toml.
  out:
    description: Write the sitemap to this folder instead of the web root.
  lastmod:
    description: Where dates come from, which is mtime, git, meta, content or none. Use commas to try several.
  previous:
    description: Read the old dates from this sitemap, which is a URL, a folder or a file.
  exclude:
    description: Leave out files that match these gitignore patterns, one on each line.
  changes:
    description: Append each added, changed and removed URL to this file.
  check:
    description: Write nothing, and fail if the sitemap is out of date.
    default: "false"
  strict:
    description: Fail if there are warnings.
    default: "false"
  require-redirects:
    description: Fail if a published URL is gone and has no redirect.
    default: "false"
  links:
    description: Fail if a link is dead or an address is broken. On a pull request, only what it breaks counts.
    default: "false"
  preview-url:
    description: Where this pull request's preview is served. The job summary then links to it.
  args:
    description: More flags for `fsmap build`, quoted as in a shell. Nothing in them is expanded.
  working-directory:
    description: Where fsmap runs.
    default: .

outputs:
  urls:
    description: How many URLs the sitemap lists.
    value: ${{ steps.build.outputs.urls }}
  changed:
    description: Whether a file was written or removed, or with `check` would be. Either true or false.
    value: ${{ steps.build.outputs.changed }}
  urls-changed:
    description: Whether any URL was added, re-dated or removed since the previous sitemap. Either true or false.
    value: ${{ steps.build.outputs.urls-changed }}

runs:
  using: composite
  steps:
    - id: own
      shell: bash
      run: . "$GITHUB_ACTION_PATH/action/own-python.sh"
    - id: fetched
      if: steps.own.outputs.python == ''
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false # the job keeps its own Python
    - id: install
      shell: bash
      env:
        OWN_PYTHON: ${{ steps.own.outputs.python }}
        FETCHED_PYTHON: ${{ steps.fetched.outputs.python-path }}
        SITE: ${{ inputs.working-directory }} ${{ inputs.config }} ${{ inputs.root }} ${{ inputs.out }} ${{ inputs.base-url }}
      run: . "$GITHUB_ACTION_PATH/action/install.sh"
    - id: cache # fsmap's cache, and the saved copy of the sitemap
      uses: actions/cache@v5
      with:
        path: ${{ steps.install.outputs.kept }}
        key: fsmap-${{ runner.os }}-${{ github.job }}-${{ steps.install.outputs.site }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: fsmap-${{ runner.os }}-${{ github.job }}-${{ steps.install.outputs.site }}-
    - id: build
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        PYTHONPATH: ${{ steps.install.outputs.packages }}
        PYTHONUTF8: "1"
        KEPT: ${{ steps.install.outputs.kept }}
        INPUT_ROOT: ${{ inputs.root }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_LASTMOD: ${{ inputs.lastmod }}
        INPUT_PREVIOUS: ${{ inputs.previous }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_CHANGES: ${{ inputs.changes }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REQUIRE_REDIRECTS: ${{ inputs.require-redirects }}
        INPUT_LINKS: ${{ inputs.links }}
        INPUT_PREVIEW_URL: ${{ inputs.preview-url }}
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/action/run.py"'
