"""Runs TFLite models with TensorFlow's interpreter, as PythonRuntime asks.

outputs.npz gets every output as reals, first from the default kernels (XNNPACK) and then from the reference kernels,
which round as TFLite Micro does.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

Kernels = tf.lite.experimental.OpResolverType


def stored(reals, port):
    scale, zero_point = port["quantization"]
    if scale:
        reals = np.clip(np.floor(reals.astype("float64") / scale + 0.5) + zero_point, -128, 127)
    return reals.astype(port["dtype"]).reshape(port["shape"])


def real(values, port):
    scale, zero_point = port["quantization"]
    return (values.astype("float32") - zero_point) * np.float32(scale or 1)


def with_real_weights(path):
    """Given int8 weights in a float model, the interpreter would round the activations to 8 bits too."""
    model = flatbuffer_utils.read_model(str(path))
    graph = model.subgraphs[0]
    float32, int8 = 0, 9
    weights = [t for t in graph.tensors if t.type == int8 and model.buffers[t.buffer].data is not None]
    if not weights or any(graph.tensors[op.outputs[0]].type == int8 for op in graph.operators):
        return path.read_bytes()
    for tensor in weights:
        (scale,) = tensor.quantization.scale
        buffer = model.buffers[tensor.buffer]
        buffer.data = (buffer.data.view("int8") * scale).astype("float32").view("uint8")
        tensor.type, tensor.quantization = float32, None
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def interpreter_for(model, kernels):
    try:
        return tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=kernels, num_threads=1)
    except ValueError as error:
        # TensorFlow's list of reference kernels leaves out a few operators.
        if kernels != Kernels.BUILTIN_REF or "Didn't find op" not in str(error):
            raise
        return interpreter_for(model, Kernels.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def outputs(model, inputs, kernels):
    interpreter = interpreter_for(model, kernels)
    interpreter.allocate_tensors()
    ports = interpreter.get_input_details()
    results = interpreter.get_output_details()
    rows = []
    for sample in zip(*(inputs[port["name"]] for port in ports)):
        for port, values in zip(ports, sample):
            interpreter.set_tensor(port["index"], stored(values, port))
        interpreter.invoke()
        rows.append([real(interpreter.get_tensor(port["index"]), port) for port in results])
    return [np.stack(output) for output in zip(*rows)]


def run(folder):
    model = with_real_weights(folder / "model.tflite")
    inputs = np.load(folder / "inputs.npz")
    np.savez(folder / "outputs.npz", *outputs(model, inputs, Kernels.AUTO), *outputs(model, inputs, Kernels.BUILTIN_REF))


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            run(Path(line.strip()))
            print("done", flush=True)
        except (RuntimeError, ValueError) as error:
            print(repr(error), flush=True)
