#!/bin/sh
# Runs clang-format and clang-tidy on all C++, ruff on all Python, and mypy on that which is no part of a test. It
# needs the test preset's build, and BINPOINT_PYTHON for the Python tools.
set -eu
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.h' ':!resources' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.py' | xargs -0 "$BINPOINT_PYTHON" -m ruff check --no-cache
git ls-files -z '*.py' ':!tests/codegen' ':!tests/data' |
    xargs -0 "$BINPOINT_PYTHON" -m mypy --ignore-missing-imports --disallow-untyped-defs --cache-dir build/mypy

# Every unit that the build compiles, except what Qt generates.
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build/test/compile_commands.json | grep -v -e _autogen/ -e /qrc_ -e _init.cpp |
    sort -u | xargs -d '\n' -n 1 -P "$(nproc)" packaging/tidy-unit.sh
