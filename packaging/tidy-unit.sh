#!/bin/sh
# usage: tidy-unit.sh FILE
# Runs clang-tidy on a unit of the test preset's build, unless it has passed before with the same inputs: the tool, its
# settings, the compiler's flags and every file that the unit includes.
set -eu
. packaging/toolchain.sh
unit=$1

command=$(grep -F -m 1 -- "-c $unit\"" build/test/compile_commands.json)
object=$(echo "$command" | sed 's/.* -o \([^ ]*\) -c .*/\1/')
included=$(ninja -C build/test -t deps "$object")
# The list of a folder's files names this checkout, and each of them is an input anyway.
inputs=$(cd build/test && echo "$included" | sed -n 's/^    //p' | grep -v /Unity/ | xargs -d '\n' sha256sum)
key=$({ clang-tidy --version && cat .clang-tidy && echo "$command" && echo "$inputs"; } | sed "s|$PWD/||g" | sha256sum)
passed=$cache/lint/${key%% *}
[ ! -e "$passed" ] || exit 0

clang-tidy -p build/test --config-file=.clang-tidy --quiet "$unit" 2>>build/test/clang-tidy.log
mkdir -p "$cache/lint"
touch "$passed"
