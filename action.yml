name: fsmap
description: Turns a folder of static files into a sitemap with true dates.
branding:
  icon: map
  color: green

inputs:
  root:
    description: The web root. Required unless the settings file names it.
  base-url:
    description: Where the root is served, like https://example.com. Required unless the settings file names it.
  config:
    description: The settings file. By default fsmap.toml, else pyproject.toml.
  out:
    description: Write the sitemap here instead of into the root.
  lastmod:
    description: Where dates come from, in order, of mtime, git, meta and content; or none.
  previous:
    description: The last published sitemap, as a URL, folder or file.
  exclude:
    description: gitignore patterns for what to leave out, one a line.
  changes:
    description: Append each added, changed and removed URL to this file.
  check:
    description: Write nothing, and fail if the sitemap is out of date.
    default: "false"
  strict:
    description: Fail if there are warnings.
    default: "false"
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
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false # the job keeps its own Python
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$PYTHON" -P -m pip install --quiet --upgrade --target "$RUNNER_TEMP/fsmap" "$GITHUB_ACTION_PATH"'
    - id: cache # so that a page is parsed again only when its bytes have changed
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/fsmap-cache
        key: fsmap-${{ runner.os }}-${{ github.job }}-${{ github.run_id }}
        restore-keys: fsmap-${{ runner.os }}-${{ github.job }}-
    - id: build
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ${{ runner.temp }}/fsmap
        PYTHONUTF8: "1"
        KEPT_CACHE: ${{ runner.temp }}/fsmap-cache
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
        INPUT_ARGS: ${{ inputs.args }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/action/run.py"'
