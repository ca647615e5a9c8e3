"""Models as Keras 3's converter and onnxruntime's quantizer write them, with their own runtimes' outputs.

Usage: make_cases.py FOLDER [CASE...], with TensorFlow, Keras 3, onnx and onnxruntime installed.
"""

import sys
from pathlib import Path

import flatbuffers
import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from keras import layers as L
from onnxruntime import quantization
from tensorflow.lite.python import schema_py_generated as schema

SAMPLES = 24
rng = np.random.default_rng(0)


def normal(*shape, scale=1.0):
    return rng.normal(scale=scale, size=shape).astype("float32")


def residual(x):
    y = L.DepthwiseConv2D(3, padding="same", activation="relu6")(L.Conv2D(8, 3, padding="same", activation="relu")(x))
    y = y + L.Conv2D(8, 1)(y)
    y = L.Concatenate()([L.MaxPooling2D(2)(y), L.AveragePooling2D(2)(L.Conv2D(4, 3, padding="same")(y))])
    return L.Dense(5, activation="softmax")(L.GlobalAveragePooling2D()(L.Conv2D(12, 3, strides=2, padding="same")(y)))


def gated(x):
    y = L.Conv2D(8, 3, activation="hard_swish")(L.ZeroPadding2D()(x))
    y = y * L.Conv2D(8, 1, activation="sigmoid")(L.GlobalAveragePooling2D(keepdims=True)(y))
    z = L.Conv2DTranspose(8, 3, strides=2, padding="same")(L.LeakyReLU(0.2)(L.Conv2D(4, 3, 2, "same")(y)))
    return L.Conv2D(2, 1, activation="tanh")(L.UpSampling2D(interpolation="bilinear")(z - y))


def attention(x):
    y = L.Dense(8)(x)
    return L.Dense(3)(L.LayerNormalization()(y + L.MultiHeadAttention(2, 4)(y, y)))


def cells(x):
    y = L.Bidirectional(L.GRU(3, return_sequences=True))(L.LSTM(4, return_sequences=True)(x))
    return L.Dense(2)(L.SimpleRNN(3, go_backwards=True)(y))


def stateful_gru(x):
    return L.Dense(2)(L.GRU(4, stateful=True)(x))


def converted(build, shape, kind="float", ports=None):
    keras.backend.clear_session()
    x = keras.Input(shape, batch_size=1, name="x")
    model = keras.Model(x, build(x))
    for weight in model.trainable_weights:
        weight.assign(normal(*weight.shape, scale=1.2 / np.sqrt(max(np.prod(weight.shape[:-1]), 8))))
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if kind != "float":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([normal(1, *shape)] for _ in range(100))
    if kind == "16x8":
        converter.target_spec.supported_ops = [
            tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        ]
    if ports:
        converter.inference_input_type = converter.inference_output_type = ports
    return converter.convert()


def svdf(is_int8):
    """No converter writes this operator any more, so the file is put together here."""
    features, units, rank, memory = 6, 4, 2, 5
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers, graph.tensors = 3, [graph], [schema.BufferT()], []

    def tensor(name, shape, kind, scale, values=None, zero=0):
        made = schema.TensorT()
        made.name, made.shape, made.isVariable = name, shape, name == "state"
        if is_int8:
            made.type = getattr(schema.TensorType, kind.upper())
            made.quantization = schema.QuantizationParametersT()
            made.quantization.scale, made.quantization.zeroPoint = [scale], [zero]
        if values is not None:
            made.buffer = len(model.buffers)
            model.buffers.append(schema.BufferT())
            stored = np.round(values / scale).astype(kind) if is_int8 else values
            model.buffers[-1].data = np.frombuffer(stored.tobytes(), "uint8")
        graph.tensors.append(made)

    filters = units * rank
    tensor("x", [1, features], "int8", 0.03, zero=3)
    tensor("feature", [filters, features], "int8", 0.011, normal(filters, features, scale=0.4).clip(-1.3, 1.3))
    tensor("time", [filters, memory], "int16", 7e-5, normal(filters, memory, scale=0.4))
    tensor("bias", [units], "int32", 7e-5 * 7e-4, normal(units, scale=0.3))
    tensor("state", [1, filters * memory], "int16", 7e-4)
    tensor("y", [1, units], "int8", 0.02, zero=-128)
    code, call = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.SVDF
    call.inputs, call.outputs = [0, 1, 2, 3, 4], [5]
    call.builtinOptionsType, call.builtinOptions = schema.BuiltinOptions.SVDFOptions, schema.SVDFOptionsT()
    call.builtinOptions.rank = rank
    call.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU
    model.operatorCodes, graph.operators, graph.inputs, graph.outputs = [code], [call], [0], [5]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def save_tflite(folder, content):
    (folder / "model.tflite").write_bytes(content)
    kernels = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(model_content=content, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    (given,), (taken,) = interpreter.get_input_details(), interpreter.get_output_details()
    inputs, outputs = normal(SAMPLES, *given["shape"][1:]), []
    for sample in inputs:
        scale, zero = given["quantization"]
        if scale:
            limits = np.iinfo(given["dtype"])
            sample[:] = scale * (np.clip(np.round(sample / scale) + zero, limits.min, limits.max) - zero)
        stored = np.round(sample / scale) + zero if scale else sample
        interpreter.set_tensor(given["index"], stored.astype(given["dtype"])[None])
        interpreter.invoke()
        scale, zero = taken["quantization"]
        outputs.append((interpreter.get_tensor(taken["index"]).astype("float32") - zero) * (scale or 1))
    np.save(folder / "input.npy", inputs)
    np.save(folder / "expected.npy", np.concatenate(outputs))


class Batches(quantization.CalibrationDataReader):
    def __init__(self, shape):
        self.batches = iter([{"x": normal(1, *shape)} for _ in range(100)])

    def get_next(self):
        return next(self.batches, None)


def save_onnx(folder, **options):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
        net (float[1,3,8,8] x) => (float[1,5] y) {
            a = Conv<pads=[1,1,1,1]>(x, w1, b1)  b = Relu(a)
            c = Conv<pads=[1,1,1,1], group=8>(b, w2, b2)  d = Add(b, c)  e = Sigmoid(d)  f = Mul(d, e)
            g = MaxPool<kernel_shape=[2,2], strides=[2,2]>(f)  h = Flatten(g)  y = Gemm<transB=1>(h, w3, b3)
        }""")
    for name, shape in {"w1": (8, 3, 3, 3), "b1": (8,), "w2": (8, 1, 3, 3), "b2": (8,), "w3": (5, 128), "b3": (5,)}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(normal(*shape, scale=0.2), name))
    quantization.quantize_static(model, folder / "model.onnx", Batches((3, 8, 8)), **options)
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(folder / "model.onnx", settings)
    inputs = normal(SAMPLES, 3, 8, 8)
    np.save(folder / "input.npy", inputs)
    np.save(folder / "expected.npy", np.concatenate([session.run(None, {"x": x[None]})[0] for x in inputs]))


def tflite(*arguments):
    return lambda folder: save_tflite(folder, converted(*arguments))


Type = quantization.QuantType
CASES = {
    "float/while-cells": tflite(cells, (5, 3)),
    "float/while-stateful": tflite(stateful_gru, (3, 2)),
    "float/svdf": lambda folder: save_tflite(folder, svdf(False)),
    "quantized/residual-int8": tflite(residual, (8, 8, 3), "int8", tf.int8),
    "quantized/residual-uint8": tflite(residual, (8, 8, 3), "int8", tf.uint8),
    "quantized/residual-16x8": tflite(residual, (8, 8, 3), "16x8", tf.int16),
    "quantized/gated-int8": tflite(gated, (6, 6, 3), "int8"),
    "quantized/attention-int8": tflite(attention, (6, 4), "int8", tf.int8),
    "quantized/svdf-int8": lambda folder: save_tflite(folder, svdf(True)),
    "quantized/qdq-int8": lambda folder: save_onnx(folder, per_channel=True),
    "quantized/qdq-uint8": lambda folder: save_onnx(folder, activation_type=Type.QUInt8, weight_type=Type.QUInt8),
    "quantized/qdq-int16": lambda folder: save_onnx(folder, activation_type=Type.QInt16),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        path = Path(sys.argv[1]) / name
        path.mkdir(parents=True, exist_ok=True)
        CASES[name](path)
