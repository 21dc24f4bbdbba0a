# Installs fsmap into a folder of its own, and tells the later steps how to run it and which folder to cache.
python=${OWN_PYTHON:-$FETCHED_PYTHON}
if [ -z "$OWN_PYTHON" ] && [ "$RUNNER_OS" = Linux ]; then
  # The Python from actions/setup-python cannot find its shared library on a self-hosted runner or in a container.
  export LD_LIBRARY_PATH="${python%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
if ! "$python" -P -c ''; then
  echo "::error title=fsmap::Python does not start here. Install Python 3.11 or later, with pip, before this step."
  exit 3
fi
"$python" -P -m pip install --quiet --upgrade --target "$RUNNER_TEMP/fsmap" "$GITHUB_ACTION_PATH"

# A workflow may build several sites. Each gets its own cache, so that none overwrites another's saved sitemap.
site=$(cksum <<< "$SITE")
site=${site%% *}
{
  echo "python=$python"
  echo "libraries=${LD_LIBRARY_PATH:-}"
  echo "packages=$RUNNER_TEMP/fsmap"
  echo "site=$site"
  echo "kept=$RUNNER_TEMP/fsmap-$site"
} >> "$GITHUB_OUTPUT"
