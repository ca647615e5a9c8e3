#!/bin/sh
# Runs clang-format and clang-tidy on all C++, and ruff and mypy on all Python. It needs the test preset's build, and
# BINPOINT_PYTHON for the Python tools.
set -eu
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.h' ':!resources' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build/test --quiet 2>build/test/clang-tidy.log
git ls-files -z '*.py' | xargs -0 -r "$BINPOINT_PYTHON" -m ruff check --no-cache
git ls-files -z '*.py' ':!tests/*' | xargs -0 -r "$BINPOINT_PYTHON" -m mypy --ignore-missing-imports --disallow-untyped-defs --cache-dir build/mypy
