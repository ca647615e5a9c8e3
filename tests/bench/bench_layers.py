"""Prints the table of single layers in docs/speed.md.

usage: bench_layers.py BINPOINT_CLI CORPUS
"""

import math
from pathlib import Path

import numpy as np
from command_line import CommandLine, in_scratch_folder


def main(cli: CommandLine, corpus: Path) -> None:
    print("| Layer | Instructions | Each |\n|---|--:|--:|")
    for model in sorted((corpus / "layers").glob("*.onnx")):
        facts = cli.figures("inspect", model)
        np.save("noise.npy", np.random.default_rng(0).standard_normal((32, *facts["inputs"][0]["shape"]), np.float32))
        cli.run("quantize", model, "--calib", "noise.npy", "--bits", 8, "--io-bits", 8, "-o", "layer.binpoint")
        instructions = cli.on_cortex_m4("layer.binpoint")["instructions"]
        macs = sum(layer["macs"] for layer in facts["layers"])
        outputs = math.prod(facts["outputs"][0]["shape"])
        count, unit = (macs, "a MAC") if macs > outputs else (outputs, "an output")
        print(f"| {model.stem} | {instructions:,} | {instructions / count:.2f} {unit} |", flush=True)


if __name__ == "__main__":
    in_scratch_folder(main)
