"""Converts small models to TFLite, and saves the TFLite interpreter's outputs as the right answers.

Usage: make_cases.py FOLDER [CASE...], with TensorFlow and tf_keras (Keras 2) installed.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
import tf_keras as k
from tf_keras import layers as L

CASES = []
SAMPLES = 4


def case(*shapes, storage="float32", batch=1):
    return lambda build: CASES.append((build, shapes, storage, batch))


@case((7, 8, 4))
def convolutions(x):
    return [
        L.Conv2D(3, (2, 3), strides=2, padding="same", activation="relu")(x),
        L.Conv2D(4, 2, dilation_rate=(2, 3), groups=2, use_bias=False)(x),
        L.ReLU(6)(L.DepthwiseConv2D((3, 2), depth_multiplier=2, dilation_rate=2, padding="same")(x)),
        L.Conv2DTranspose(2, (3, 4), strides=2, padding="same", activation="relu")(x),
        L.Conv2DTranspose(2, (1, 3), strides=(2, 2))(x),
        L.Conv1D(2, 3, padding="causal", dilation_rate=2)(L.Reshape((14, 16))(x)),
        L.Conv3D(2, (2, 3, 2), strides=(1, 2, 1), padding="same")(L.Reshape((7, 4, 4, 2))(x)),
        L.AveragePooling2D((3, 2), strides=2, padding="same")(x),
        L.MaxPooling2D((2, 3))(x),
        L.Dense(3, activation="softmax")(L.GlobalAveragePooling2D()(x)),
        L.Dense(2, activation="tanh")(x),
    ]


@case((4, 6), (4, 6))
def arithmetic(x, y):
    return [
        (1 - x) / (tf.abs(y) + 2) - tf.square(-y) + x**3 + tf.math.squared_difference(x, y),
        tf.maximum(tf.sqrt(tf.exp(x)), tf.clip_by_value(y, -1, 1)) + tf.where(x > y, x, tf.minimum(y, 0.5)),
        tf.nn.gelu(x) + tf.nn.gelu(y, True) + tf.nn.leaky_relu(y, 0.1) + tf.nn.elu(x) + tf.sigmoid(x),
        x * tf.nn.relu6(x + 3) / 6 + tf.sin(y) + tf.cos(x) + tf.math.log(tf.abs(x) + 1) + L.PReLU()(y),
        tf.reduce_sum(x, 1) + tf.reduce_max(y, 1) + tf.reduce_min(x, 1),
        tf.nn.log_softmax(tf.matmul(x, y, transpose_b=True)),
        tf.math.l2_normalize(x, -1) + L.LayerNormalization()(y),
        L.MultiHeadAttention(2, 3)(x, y),
    ]


@case((4, 6, 4))
def movement(x):
    first, second = tf.split(x, 2, axis=-1)
    return [
        x[:, -1, ::-2] + x[:, 1, 1:4],
        x[..., None, 1:3],
        tf.slice(x, [0, 1, 2, 0], [-1, 2, -1, 3]),
        tf.stack([first, second], axis=2),
        tf.concat(tf.unstack(tf.transpose(x, (0, 2, 1, 3)), axis=2)[::-1] + [tf.split(x, [1, -1], 1)[0][:, 0]], 1),
        tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]], constant_values=1.5) + tf.pad(x, [[0, 0], [3, 0], [1, 0], [0, 0]]),
        tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]], mode="SYMMETRIC"),
        tf.gather(tf.tile(tf.reverse(x, [1]), (1, 2, 1, 1)), [5, 0, 2], axis=1),
        tf.nn.depth_to_space(x, 2),
        tf.nn.space_to_depth(x, 2),
        L.UpSampling2D((2, 3))(x) + L.UpSampling2D((2, 3), interpolation="bilinear")(x),
        tf.compat.v1.image.resize_bilinear(x, (5, 4), align_corners=True)
        + tf.compat.v1.image.resize_nearest_neighbor(x, (5, 4)),
    ]


@case((8, 3), batch=None)
def free_batch(x):
    y = L.Conv1D(2, 3, dilation_rate=2, padding="same")(x)
    return [L.Dense(2)(L.Flatten()(L.Dense(3)(y))), L.Conv2DTranspose(2, 3, strides=2)(L.Reshape((4, 2, 3))(x))]


@case((5, 3))
def fused_lstm(x):
    return [L.Dense(2)(L.Bidirectional(L.LSTM(3))(L.LSTM(4, return_sequences=True)(x)))]


@case((5,))
def embedding(x):
    return [L.GlobalAveragePooling1D()(L.Embedding(9, 4)(x))]


class Recent(L.Layer):
    """The last three inputs, kept in a variable as streaming models do."""

    def build(self, shape):
        self.kept = tf.Variable(tf.zeros((1, 2, shape[-1])), trainable=False)

    def call(self, x):
        recent = tf.concat([self.kept, x], axis=1)
        self.kept.assign(recent[:, 1:])
        return recent


@case((1, 3))
def stateful(x):
    return [L.Conv1D(2, 3)(Recent()(x))]


def classifier(x):
    y = L.DepthwiseConv2D(3, activation="relu")(L.Conv2D(16, 3, activation="relu")(x))
    return [L.Dense(5)(L.Flatten()(y + L.Conv2D(16, 1)(y)))]


for kind in ["float16", "int8-weights", "int8"]:
    case((8, 8, 2), storage=kind)(classifier)


@case((5, 3))
def refuse_several(x):
    return [L.GRU(2)(tf.math.cumsum(L.Dense(2)(x), axis=1))]


def converted(model, storage, values):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if storage != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if storage == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if storage == "int8":
        converter.representative_dataset = lambda: ([value[None]] for value in values[0])
    return converter.convert()


def interpreted(content, values):
    kernels = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(model_content=content, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for sample in zip(*values):
        interpreter.reset_all_variables()  # a fused LSTM's state, but not a tf.Variable
        for port, value in zip(sorted(interpreter.get_input_details(), key=lambda port: port["name"]), sample):
            interpreter.set_tensor(port["index"], value[None])
        interpreter.invoke()
        yield [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def save(root, build, shapes, storage, batch):
    k.backend.clear_session()
    rng = np.random.default_rng(0)
    inputs = [k.Input(shape, batch_size=batch, name="xy"[i]) for i, shape in enumerate(shapes)]
    model = k.Model(inputs, build(*inputs))
    for weight in model.trainable_weights:
        weight.assign(rng.normal(scale=0.5, size=weight.shape))
    values = [rng.normal(size=(SAMPLES, *shape)).astype("float32") for shape in shapes]
    if build.__name__ == "embedding":
        values = [np.floor(np.abs(values[0]) * 3)]
    content = converted(model, storage, values)

    folder = root / (build.__name__.replace("_", "-") + ("" if storage == "float32" else f"-{storage}"))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(content)
    if not build.__name__.startswith("refuse"):
        np.savez(folder / "input.npz", **dict(zip("xy", values)))
        np.savez(folder / "expected.npz", *[np.concatenate(output) for output in zip(*interpreted(content, values))])


if __name__ == "__main__":
    for entry in CASES:
        if len(sys.argv) == 2 or entry[0].__name__ in sys.argv[2:]:
            save(Path(sys.argv[1]), *entry)
