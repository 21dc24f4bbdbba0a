# Looks for a suitable Python that the job already has, and writes its path to the step's output.
# This is tried first because actions/setup-python has no Python for most Linux distributions.
# PyPy and free-threaded builds are passed over, since some of fsmap's dependencies have no wheels for them.
check='
import pip, sys, sysconfig
assert sys.version_info >= (3, 11) and sys.implementation.name == "cpython"
assert not sysconfig.get_config_var("Py_GIL_DISABLED")
print(sys.executable, end="")
'
for name in python3 python; do
  if python=$("$name" -E -P -c "$check" 2>/dev/null); then
    echo "python=$python" >> "$GITHUB_OUTPUT"
    break
  fi
done
