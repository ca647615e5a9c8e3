#!/bin/sh
# usage: test.sh [--all]
# Installs what is missing, builds with warnings as errors and runs the tests.
# --all also checks the exports against TensorFlow and onnxruntime, from conda-forge, and runs the linters.
set -eu
cd "$(dirname "$0")/.."
all=${1:-}

packaging/install-packages.sh packaging/packages.txt packaging/packages-test.txt
if [ "$all" = --all ] && [ -z "${BINPOINT_PYTHON:-}" ]; then
    environment=${XDG_CACHE_HOME:-$HOME/.cache}/binpoint/python
    [ -x "$environment/bin/mypy" ] || micromamba create -y -q -p "$environment" -c conda-forge \
        python=3.11 'tensorflow-cpu=2.19' onnx onnxruntime ruff mypy
    export BINPOINT_PYTHON="$environment/bin/python"
fi

cmake --preset test
cmake --build --preset test
[ "$all" != --all ] || packaging/lint.sh
ctest --preset test --parallel "$(nproc)"
