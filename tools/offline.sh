#!/bin/sh
# Usage: tools/offline.sh PYTHON ARGUMENT...
# Runs that Python on this checkout, unbuffered, with what it lacks from `make wheels`.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
path=$checkout
lacking=$("$1" -c 'from importlib.util import find_spec
print(*(name for name in ("msgspec", "parameterized") if not find_spec(name)))')

# Only what it lacks, since a wheel for another Python would hide one that works.
for package in $lacking; do
    if ! PYTHONPATH="$checkout/.wheels/$package" "$1" -c "import $package"; then
        echo "$1 lacks $package. Run 'make wheels' for its version where there is a network," \
            "and copy .wheels/ here." >&2
        exit 1
    fi
    path=$path:$checkout/.wheels/$package
done
PYTHONPATH=$path${PYTHONPATH:+:$PYTHONPATH} PYTHONUNBUFFERED=1 exec "$@"
