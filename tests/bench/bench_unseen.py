"""Trains the models of unseen_models.py, and sets the default plan beside int8. Prints a table of docs/accuracy.md.

usage: bench_unseen.py BINPOINT_CLI CORPUS FOLDER

The models and the peers' results are kept in FOLDER, and used again. The Python needs TensorFlow, onnxruntime and sympy.
"""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import onnxruntime
import tensorflow as tf
from onnxruntime import quantization
from unseen_models import Kind, kinds

TRAINING_SHARE = 0.6
CALIBRATION_SAMPLES = 200


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def sqnr_db(found: np.ndarray, expected: np.ndarray) -> float:
    return float(10 * np.log10(np.sum(expected**2) / np.sum((found.reshape(expected.shape) - expected) ** 2)))


def under_tflite(model: keras.Model, calibration: np.ndarray, test: np.ndarray) -> np.ndarray:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in calibration)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    interpreter = tf.lite.Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()
    outputs = []
    for sample in test:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample[None])
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))
    return np.array(outputs)


class Feeds(quantization.CalibrationDataReader):
    def __init__(self, name: str, samples: np.ndarray) -> None:
        self.feeds = ({name: sample[None]} for sample in samples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def under_onnxruntime(model: Path, calibration: np.ndarray, test: np.ndarray) -> np.ndarray:
    name = onnxruntime.InferenceSession(model).get_inputs()[0].name
    int8 = model.with_name("int8.onnx")
    quantization.quantize_static(model, int8, Feeds(name, calibration), per_channel=True)
    # Its fused kernels saturate on some processors, which would flatter us.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(int8, options)
    return np.array([session.run(None, {name: sample[None]})[0] for sample in test])


def prepare(cli: str, kind: Kind, corpus: Path, folder: Path) -> None:
    keras.utils.set_random_seed(2)
    x, y = kind.data(corpus)
    training, rest = np.split(np.random.default_rng(2).permutation(len(x)), [int(TRAINING_SHARE * len(x))])
    start = keras.Input(x.shape[1:])
    model = keras.Model(start, kind.body(start))
    model.compile(keras.optimizers.Adam(3e-3), kind.loss)
    model.fit(x[training], y[training], epochs=kind.epochs, verbose=0)
    calibration, test = x[training[:CALIBRATION_SAMPLES]], x[rest]
    expected = np.array(model(test))

    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder / "model.keras")
    for name, array in (("calib", calibration), ("test", test), ("expected", expected)):
        np.save(folder / name, array)
    call(cli, "export", folder / "model.keras", "--format", "onnx", "-o", folder)
    outputs = under_tflite(model, calibration, test), under_onnxruntime(folder / "model.onnx", calibration, test)
    (folder / "peers.json").write_text(json.dumps([sqnr_db(found, expected) for found in outputs]))


def ours(cli: str, folder: Path, *flags: str) -> float:
    project = folder / "p.binpoint"
    call(cli, "quantize", folder / "model.keras", "--calib", folder / "calib.npy", *flags, "-o", project)
    call(cli, "run", project, "--input", folder / "test.npy", "-o", folder / "found.npy")
    return sqnr_db(np.load(folder / "found.npy"), np.load(folder / "expected.npy"))


def main(cli: str, corpus: str, kept: str) -> None:
    rows = []
    for index, (name, kind) in enumerate(kinds().items()):
        folder = Path(kept) / str(index)
        if not (folder / "peers.json").exists():
            with contextlib.redirect_stdout(sys.stderr):  # TensorFlow's converter prints
                prepare(cli, kind, Path(corpus), folder)
        peers = json.loads((folder / "peers.json").read_text())
        default = ours(cli, folder)
        narrow = ours(cli, folder, "--bits", "8", "--io-bits", "8")
        rows.append((name, [*peers, narrow, default, default - max(peers)]))
    print("| Model | TFLite | onnxruntime | 8 bits throughout | Default | Lead |\n|---|--:|--:|--:|--:|--:|")
    for name, figures in [*rows, ("Average", np.mean([figures for _, figures in rows], 0))]:
        print(f"| {name} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
