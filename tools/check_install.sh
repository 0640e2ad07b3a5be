#!/bin/sh
# Installs a built wheel and a git URL, each in a new venv outside the checkout, and runs the
# op test of docs/testing.md there. The argument is the path of uv.
set -eu
uv=$(realpath "$1")
checkout=$(git rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$uv" build --quiet --python "$(dirname "$uv")/python" --out-dir dist "$checkout"
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' \
    "$checkout/docs/testing.md" > test_mine.py

for source in dist/*.whl "git+file://$checkout"; do
    "$uv" venv --quiet --clear --python "$(dirname "$uv")/python" venv
    "$uv" pip install --quiet --python venv "$source"
    venv/bin/pytest -q --place cpu --place standin test_mine.py > log || { cat log; exit 1; }
    # The plugin was found, and each route checked both outputs and gradients.
    grep -E '^leaky_relu( +1 \+ 1){3}' log > /dev/null || { cat log; exit 1; }
    # The catalogue and the templates are there.
    venv/bin/minigraph port bpr_loss --write drafts > log.port || { cat log.port; exit 1; }
    rm -r drafts
    echo "$source: $(tail -n 1 log)"
done
