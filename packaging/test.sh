#!/bin/sh
# usage: test.sh [--all]
# Installs what is missing, builds with warnings as errors and runs the tests.
# --all, for Debian 12, also checks the exports against TensorFlow and onnxruntime from conda-forge, runs the linters,
# and runs the readers and the random graphs under the sanitizers.
set -eu
cd "$(dirname "$0")/.."
all=${1:-}

. packaging/toolchain.sh
set_up_toolchain test
if [ "$all" = --all ] && [ -z "${BINPOINT_PYTHON:-}" ]; then
    conda_environment "$cache/python" python=3.11 tensorflow-cpu=2.19 onnx onnxruntime sympy ruff mypy
    export BINPOINT_PYTHON="$cache/python/bin/python"
fi

cmake --preset test
cmake --build --preset test
ctest --preset test --parallel "$(nproc)"
[ "$all" = --all ] || exit 0

packaging/lint.sh
cmake --preset sanitize
cmake --build --preset sanitize --target model_tests
ctest --preset sanitize-readers --parallel "$(nproc)"
