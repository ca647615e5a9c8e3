#!/bin/sh
# Installs what is missing, builds Binpoint and opens the example.
# Without a display, it exports the example's header and prints the comparison instead.
set -eu
cd "$(dirname "$0")/.."

. packaging/toolchain.sh
set_up_toolchain
cmake --preset release
cmake --build --preset release

if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
    exec build/release/bin/binpoint --example
fi
cli=build/release/bin/binpoint-cli
project=build/example/lenet.binpoint
$cli quantize resources/example/lenet.onnx --calib resources/example/calib.npz -o $project
$cli compare $project --data resources/example/test.npz
$cli export $project -o build/example
