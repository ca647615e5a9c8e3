"""Runs NNEF models with the interpreter of Khronos' nnef_tools, which applies graph.quant.

It answers as PythonRuntime asks.
"""

import sys
from pathlib import Path

import nnef
import numpy as np
import torch
from nnef_tools.interpreter.pytorch import NNEFModule


def rounded(values, quantization):
    """The interpreter rounds every tensor but the inputs."""
    if not quantization:
        return values
    scale, count = quantization["scale"], 2 ** quantization["bits"]
    lowest = -count // 2 if quantization["signed"] else 0
    return np.clip(np.floor(values / scale + 0.5), lowest, lowest + count - 1) * scale


def run(folder):
    model = str(folder / "model.nnef")
    graph = nnef.load_graph(model)
    nnef.infer_shapes(graph)
    # Its own prelu takes only one slope for each channel.
    module = NNEFModule(model, decomposed=["prelu"])
    ports = [graph.tensors[name] for name in graph.inputs]
    results = []
    with torch.no_grad():
        for rows in zip(*np.load(folder / "inputs.npz").values()):
            inputs = [rounded(row, p.quantization).reshape(p.shape) for p, row in zip(ports, rows)]
            outputs = module(*(torch.tensor(values, dtype=torch.float32) for values in inputs))
            results.append([output.numpy().astype("float32") for output in outputs])
    np.savez(folder / "outputs.npz", *(np.stack(output) for output in zip(*results)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for line in sys.stdin:
        try:
            run(Path(line.strip()))
            print("done", flush=True)
        except Exception as error:  # noqa: BLE001 (its errors share no other base)
            print(repr(error), flush=True)
