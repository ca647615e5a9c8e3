"""Times the simd target and the simulator beside single-threaded onnxruntime. Prints a table of docs/speed.md.

usage: bench_host.py BINPOINT_CLI CORPUS
"""

import ctypes
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

ROUNDS = 200
CALLS = 20
HARNESS = """
#define NET_IMPLEMENTATION
#include "net.h"
static net_arena_t arena __attribute__((aligned(64)));
static net_input_t input[NET_INPUT_SIZE];
void prepare(const float *values) {
    net_reset(&arena);
    net_set_input(&arena, values);
    memcpy(input, net_input(&arena), sizeof input);
}
void infer(void) {
    memcpy(net_input(&arena), input, sizeof input);
    net_run(&arena);
}
"""


def call(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def compiled(cli: str, subject: Path, sample: np.ndarray, folder: Path) -> Callable[[], object]:
    call(cli, "export", subject, "--target", "simd", "--name", "net", "-o", folder)
    (folder / "harness.c").write_text(HARNESS)
    call("gcc", "-O3", "-march=native", "-shared", "-fPIC", folder / "harness.c", "-o", folder / "net.so", "-lm")
    library = ctypes.CDLL(str(folder / "net.so"))
    library.prepare(sample.ctypes.data_as(ctypes.c_void_p))
    return library.infer


def reference(model: Path, sample: np.ndarray) -> Callable[[], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(model), options)
    feed = {session.get_inputs()[0].name: sample}
    return lambda: session.run(None, feed)


def fastest_microseconds(engines: list[Callable[[], object]]) -> list[float]:
    """The engines take turns, so that a busy machine slows them alike."""
    best = [float("inf")] * len(engines)
    for _ in range(ROUNDS):
        for index, engine in enumerate(engines):
            start = time.perf_counter()
            for _ in range(CALLS):
                engine()
            best[index] = min(best[index], (time.perf_counter() - start) / CALLS * 1e6)
    return best


def time_simulator(cli: str, project: Path, data: Path, reference_microseconds: float) -> str:
    count = len(np.load(data)["x"])
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    start = time.perf_counter()
    call(cli, "run", project, "--input", data, "-o", project.with_suffix(".npy"))
    seconds = time.perf_counter() - start
    processor = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    ratio = seconds / (count * reference_microseconds * 1e-6)
    return f"`run` on {count} samples: {seconds:.2f} s ({processor:.2f} s of processor), {ratio:.1f} times onnxruntime"


def main(cli: str, corpus: str) -> None:
    print("| Model | onnxruntime, float | Float C | Fixed-point C |\n|---|---|---|---|")
    notes = []
    for name in ("kws", "resnet8", "vww"):
        source = Path(corpus) / "mlperf-tiny" / name
        sample = np.load(source / "calib.npy")[:1].astype(np.float32)
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(scratch) / "net.binpoint"
            call(cli, "quantize", source / "model.onnx", "--calib", source / "calib.npy", "-o", project)
            times = fastest_microseconds(
                [
                    reference(source / "model.onnx", sample),
                    compiled(cli, source / "model.onnx", sample, Path(scratch) / "float"),
                    compiled(cli, project, sample, Path(scratch) / "fixed"),
                ]
            )
            print(f"| {name} | " + " | ".join(f"{value:.0f} µs" for value in times) + " |", flush=True)
            if name == "resnet8":
                notes.append(time_simulator(cli, project, source / "test.npz", times[0]))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
