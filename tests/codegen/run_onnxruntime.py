"""Checks ONNX models with onnx.checker, and runs them with onnxruntime.

It answers as PythonRuntime asks. Its argument is "optimised" or "plain".
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime


def run(folder, optimised):
    model = str(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimised:
        level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.graph_optimization_level = level
    session = onnxruntime.InferenceSession(model, options)
    ports = session.get_inputs()
    inputs = np.load(folder / "inputs.npz")
    results = [
        session.run(None, {p.name: row.reshape(p.shape) for p, row in zip(ports, rows)})
        for rows in zip(*(inputs[p.name] for p in ports))
    ]
    np.savez(folder / "outputs.npz", *(np.stack(output) for output in zip(*results)))


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            run(Path(line.strip()), sys.argv[1] == "optimised")
            print("done", flush=True)
        except Exception as error:  # noqa: BLE001 (its errors share no other base)
            print(repr(error), flush=True)
