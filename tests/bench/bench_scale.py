"""Prints the tables of docs/limits.md: time and memory for MobileNetV2, and as layers, weights and samples grow.

usage: bench_scale.py BINPOINT_CLI
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import keras
from untrained import mobilenet_v2, save_with_samples


def measured(*command: str) -> str:
    """GNU time measures it, since a child of this process would start with TensorFlow's memory on its account."""
    subprocess.run(["time", "-f", "%e %M", "-o", "usage", *command], check=True, capture_output=True)
    seconds, kilobytes = Path("usage").read_text().split()
    return f"{float(seconds):.1f} s, {int(kilobytes) // 1024} MB"


def stack(depth: int, channels: int) -> keras.Model:
    convolutions = [
        keras.layers.Conv2D(channels, 3, padding="same", activation="relu", kernel_initializer="he_normal")
        for _ in range(depth)
    ]
    ending = [keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(10)]
    return keras.Sequential([keras.Input((16, 16, 3)), *convolutions, *ending])


def main(cli: str) -> None:
    quantize = [cli, "quantize", "net.keras", "--calib", "samples.npy", "-o", "net.binpoint"]
    export = [cli, "export", "net.binpoint", "-o", "."]
    save_with_samples(mobilenet_v2(), 100)
    print("| Step | Time and memory |\n|---|---|")
    for name, command in {
        "`quantize`": quantize,
        "`export`": export,
        "`gcc -O2` on the header": ["gcc", "-O2", "-x", "c", "-DNET_IMPLEMENTATION", "-c", "net.h"],
        "`verify`": [cli, "verify", "net.binpoint"],
    }.items():
        print(f"| {name} | {measured(*command)} |", flush=True)

    compare = [cli, "compare", "net.binpoint", "--data", "samples.npy", "--no-diagnosis"]
    print("\n| Layers | Weights | Samples | `quantize` | `compare` | `export` |\n|--:|--:|--:|---|---|---|")
    for depth, channels, sample_count in ((8, 32, 1000), (80, 32, 1000), (8, 101, 1000), (8, 32, 10000)):
        model = stack(depth, channels)
        save_with_samples(model, sample_count)
        figures = " | ".join(measured(*command) for command in (quantize, compare, export))
        print(f"| {depth} | {model.count_params():,} | {sample_count:,} | {figures} |", flush=True)


if __name__ == "__main__":
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main(program)
