"""Saves small Keras models with random weights, and Keras's own outputs as the right answers.

Usage: make_cases.py FOLDER [CASE...], with TensorFlow, Keras 3 and tf_keras (Keras 2) installed.
Set TF_ENABLE_ONEDNN_OPTS=0: with oneDNN, TensorFlow 2.19 computes some of these cases wrongly or not at all.
"""

import sys
from pathlib import Path

import h5py
import keras
import numpy as np
import tensorflow as tf
import tf_keras

CASES = []
SAMPLES = 4


def case(*files):
    """Each file is a generation and a format, such as "2.h5" or "3.keras"."""
    return lambda build: CASES.append((build, files))


def padded_steps(rng, shape):
    values = rng.normal(size=shape)
    for sample, steps in enumerate([[-1, -2], [0], [2], []]):
        values[sample, steps] = 0
    return values


def padded_tokens(rng, shape):
    return rng.integers(1, 9, size=shape) * (padded_steps(rng, shape) != 0)


@case("2.h5", "2.keras", "3.h5", "3.keras")
def attention(k, L):
    q, v, key = k.Input((4, 6), name="q"), k.Input((5, 6), name="v"), k.Input((5, 6), name="k")
    return [q, v, key], [
        L.MultiHeadAttention(2, 3)(q, q, use_causal_mask=True),
        *L.MultiHeadAttention(3, 2, value_dim=4, output_shape=(5,), use_bias=False)(
            q, v, key, return_attention_scores=True
        ),
        L.MultiHeadAttention(2, 2)(query=L.Reshape((2, 2, 6))(q), value=L.Reshape((2, 2, 6))(q)),
        L.Attention(use_scale=True)([q, v, key]),
        L.Attention(use_scale=True, score_mode="concat")([q, q], use_causal_mask=True),
        L.AdditiveAttention()([q, v]),
    ]


@case("3.h5", "3.keras")
def grouped_attention(k, L):
    x = k.Input((4, 6), name="x")
    return [x], [L.GroupQueryAttention(3, 4, 2)(x, x, use_causal_mask=True)]


@case("2.h5", "3.keras")
def masking(k, L):
    steps, tokens = k.Input((6, 3), name="padded_steps"), k.Input((6,), dtype="int32", name="padded_tokens")
    x = L.Masking()(steps)
    sequence = L.LSTM(4, return_sequences=True)(L.LayerNormalization()(L.Dense(3)(x)))
    words = L.Embedding(9, 4, mask_zero=True)(tokens)
    return [steps, tokens], [
        L.GRU(3, go_backwards=True, return_sequences=True)(L.Dropout(0.1)(sequence)),
        L.Bidirectional(L.GRU(2, return_sequences=True))(x),
        L.Bidirectional(L.LSTM(2))(words),
        L.GlobalAveragePooling1D()(words),
        L.SimpleRNN(2)(L.TimeDistributed(L.Dense(3))(x)),
        L.SimpleRNN(2)(L.Conv1D(2, 1)(x)),
        L.SimpleRNN(2)(L.Concatenate()([x, sequence])),
        L.SimpleRNN(2)(L.Add()([words, L.Dense(4)(L.Permute((1, 2))(steps))])),
        L.SimpleRNN(2)(L.Multiply()([words, sequence])),
    ]


@case("2.h5", "3.keras")
def masked_attention(k, L):
    tokens = k.Input((6,), dtype="int32", name="padded_tokens")
    first, second, third = [L.Embedding(9, 4, mask_zero=True)(tokens) for _ in range(3)]
    block = L.LayerNormalization()(L.Add()([first, L.MultiHeadAttention(2, 2)(first, first)]))
    return [tokens], [
        L.GlobalAveragePooling1D()(block),
        L.MultiHeadAttention(2, 2)(block, block),
        L.MultiHeadAttention(2, 2, dropout=0.1)(second, second, use_causal_mask=True),
        L.GlobalAveragePooling1D()(L.Attention()([third, third])),
    ]


@case("2.h5", "3.keras")
def normalizations(k, L):
    x = k.Input((3, 4, 6), name="x")
    layers = [
        L.GroupNormalization(2),
        L.GroupNormalization(-1, center=False),
        L.GroupNormalization(2, axis=2, scale=False),
        L.UnitNormalization(),
        L.UnitNormalization(axis=[1, 3]),
        L.LayerNormalization(axis=[1, 3]),
        L.Normalization(axis=None, mean=0.5, variance=2.0, invert=True),
        L.Rescaling([1.0, 2, 3, 4, 5, 6], offset=0.5),
    ]
    layers += [L.RMSNormalization()] if k is keras else [L.BatchNormalization(axis=[1, 3])]
    return [x], [layer(x) for layer in layers]


@case("2.h5", "3.keras")
def einsum_dense(k, L):
    x = k.Input((3, 4), name="x")
    heads = L.EinsumDense("abc,cde->abde", (3, 2, 5), bias_axes="e", activation="relu")(x)
    return [x], [
        L.EinsumDense("abcd,cde->abe", (3, 2), bias_axes="be")(heads),
        L.EinsumDense("...x,xy->...y", 3)(heads),
        L.EinsumDense("abc,db->adc", (2, 4), bias_axes="d")(x),
        L.EinsumDense("abc,bcd->abd", (3, 2))(x),
    ]


@case("2.h5", "3.keras")
def transposed_options(k, L):
    x = k.Input((3, 4, 2), name="x")
    return [x], [
        L.Conv2DTranspose(2, (3, 4), strides=2, padding="same", output_padding=(0, 1))(x),
        L.Conv2DTranspose(2, (3, 4), strides=3, padding="same", output_padding=(2, 2))(x),
        L.Conv2DTranspose(2, 3, strides=(2, 3), output_padding=1)(x),
        L.Conv2DTranspose(2, (1, 2), strides=3)(x),
        L.Conv2DTranspose(2, (1, 2), strides=3, padding="same")(x),
    ] + ([] if k is keras else [L.Conv2DTranspose(3, 3, dilation_rate=2, padding="same")(x)])


@case("2.h5", "2.keras", "3.keras")
def recurrent_options(k, L):
    x, h = k.Input((5, 3), name="x"), k.Input((2,), name="h")
    return [x, h], [
        L.RNN([L.LSTMCell(3), L.GRUCell(2)], return_sequences=True, go_backwards=True)(x),
        *L.Bidirectional(L.GRU(2, return_state=True), merge_mode="sum")(x, initial_state=[h, L.Dense(2)(h)]),
        L.Bidirectional(L.LSTM(2), backward_layer=L.SimpleRNN(3, go_backwards=True))(x),
        L.GRU(2, use_bias=False, activation="relu")(x, initial_state=h),
    ]


@case("2.h5", "3.keras")
def convolutional_lstm(k, L):
    x = k.Input((3, 5, 4, 2), name="x")
    sequence = L.ConvLSTM2D(2, (3, 2), padding="same", return_sequences=True, go_backwards=True)(x)
    return [x], [sequence, *L.ConvLSTM1D(3, 2, strides=2, return_state=True)(L.Reshape((3, 5, 8))(x))]


@case("2.h5")
def locally_connected(k, L):
    x = k.Input((5, 4, 2), name="x")
    return [x], [
        L.LocallyConnected2D(3, (2, 3), strides=(2, 1), activation="tanh")(x),
        L.LocallyConnected1D(2, 3, use_bias=False)(L.Reshape((10, 4))(x)),
    ]


@case("2.h5", "3.keras")
def pictures(k, L):
    x = k.Input((6, 7, 2), name="x")
    augmented = L.RandomContrast(0.2)(L.RandomZoom(0.2)(L.RandomRotation(0.2)(L.RandomFlip()(x))))
    return [x], [
        L.Resizing(4, 9)(augmented),
        L.Resizing(9, 3, interpolation="nearest")(x),
        L.CenterCrop(3, 4)(x),
        L.Softmax(axis=[1, 2])(x),
        L.Dot(axes=(1, 1))([x, L.Conv2D(3, 1)(x)]),
    ]


@case("3.keras")
def rare_activations(k, L):
    x = k.Input((6,), name="x")
    names = ["soft_shrink", "hard_shrink", "tanh_shrink", "squareplus", "sparse_sigmoid", "glu", "hard_swish"]
    return [x], [L.Activation(name)(x) for name in names] + [L.Dense(3, activation=L.LeakyReLU(0.1))(x)]


@case("3.h5", "3.keras")
def operations(k, L):
    x = k.Input((4, 6), name="x")
    y, ops = L.Dense(6)(x), keras.ops
    first, second = ops.split(y, 2, axis=-1)
    return [x], [
        (1 - x) / (ops.abs(y) + 2) - ops.square(-y) + x**2 * np.arange(6, dtype="float32"),
        ops.maximum(ops.sqrt(ops.exp(x)), ops.clip(y, -0.5, 1.5)) + ops.where(x > y, x, 0.5),
        x[:, -1] + y[:, 1, ::-1],
        x[..., None, 1:5:2],
        ops.mean(x, axis=1) + ops.squeeze(ops.max(y, axis=[1], keepdims=True), 1) + ops.sum(y, 1),
        ops.concatenate([ops.reshape(x, (-1, 6, 4)), ops.transpose(y, (0, 2, 1))], axis=1),
        ops.softmax(ops.matmul(x, ops.swapaxes(y, 1, 2))),
        ops.stack([first, second], axis=1) * ops.expand_dims(ops.sigmoid(first), 1),
        ops.pad(ops.relu6(x), [[0, 0], [1, 2], [0, 1]], mode="reflect"),
        ops.gelu(x) + ops.leaky_relu(y, 0.1) + ops.hard_silu(x) + ops.tanh(y),
        ops.einsum("btc,bsc->bst", x, y),
        ops.tile(ops.flip(x, 1), (1, 2, 1)),
    ]


@case("3.h5", "3.keras")
def operation_options(k, L):
    x, ops = k.Input((4, 2, 4), name="x"), keras.ops
    y = ops.relu(x)
    return [x], [
        ops.cast(ops.any(x - y, axis=2), "float32") + ops.cast(ops.all(y, axis=2), "float32"),
        ops.where(ops.logical_and(y, x), x, 2.0) + ops.where(ops.logical_or(y, x - y), 1.0, x),
        ops.where(ops.logical_not(y), x, 0.5),
        ops.normalize(x, axis=[1, 3]) + ops.normalize(x, axis=1, epsilon=1.5),
        L.UnitNormalization()(x * 1e-7),
        ops.depth_to_space(x, 2, data_format="channels_first"),
        ops.space_to_depth(x, 2, data_format="channels_first"),
        ops.space_to_depth(x, 2),
        ops.tile(x, (2, 3)),
        ops.maximum(ops.clip(x, -np.inf, 0.5), -np.inf),
    ]


@case("3.keras")
def real_masks(k, L):
    x, keep = k.Input((6, 3), name="x"), k.Input((6, 6), name="padded_steps")
    inner = k.Sequential([k.Input((6, 3)), L.GRU(2)])
    return [x, keep], [
        L.MultiHeadAttention(2, 2)(x, x, attention_mask=keep),
        L.Softmax()(L.Dense(6)(x), mask=keep),
        L.GlobalAveragePooling1D()(x, mask=keep[:, :, 0]),
        inner(x * 2, mask=keep[:, :, 0] > 0),
    ]


@case("3.keras")
def integer_inputs(k, L):
    x, ops = k.Input((6,), dtype="uint8", name="padded_tokens"), keras.ops
    return [x], [L.Dense(2)((x - 4.0) / 2), ops.mean(x, axis=1, keepdims=True), L.Rescaling(0.5)(L.Reshape((2, 3))(x))]


@case("3.keras")
def low_rank_adaptation(k, L):
    x = k.Input((5, 3), name="x")
    convolution, dense = L.Conv1D(4, 2), L.Dense(3)
    y = dense(convolution(x))
    convolution.enable_lora(2)
    dense.enable_lora(2, lora_alpha=3)
    return [x], [y]


@case("2.h5")
def tensorflow_operations(k, L):
    x = k.Input((4, 6), name="x")
    y = L.Dense(6)(x)
    first, second = tf.split(y, 2, axis=-1)
    return [x], [
        (1 - x) / (tf.abs(y) + 2) - tf.square(-y) + x**2 * np.arange(6, dtype="float32"),
        tf.maximum(tf.sqrt(tf.exp(x)), tf.clip_by_value(y, -0.5, 1.5)) + tf.where(x > y, x, 0.5),
        x[:, -1] + y[:, 1, ::-1],
        x[..., None, 1:5:2],
        tf.reduce_mean(x, axis=1) + tf.squeeze(tf.reduce_max(y, axis=[1], keepdims=True), 1) + tf.reduce_sum(y, 1),
        tf.concat([tf.reshape(x, (tf.shape(x)[0], 6, -1)), tf.transpose(y, (0, 2, 1))], axis=1),
        tf.nn.softmax(tf.matmul(x, y, transpose_b=True)),
        tf.stack([first, second], axis=1) * tf.expand_dims(tf.sigmoid(first), 1),
        tf.pad(tf.nn.relu6(x), [[0, 0], [1, 2], [0, 1]], mode="REFLECT"),
        tf.nn.gelu(x) + tf.nn.leaky_relu(y, 0.1) + tf.nn.silu(x) + tf.tanh(y),
        tf.math.l2_normalize(tf.cast(x, tf.float32), axis=1),
        tf.tile(tf.reverse(x, [1]), (1, 2, 1)),
    ]


@case("2.h5", "2.keras", "3.h5", "3.keras")
def nested_order(k, L):
    """An HDF5 file lists an inner model's trainable weights before its frozen ones, and they all have one shape."""
    frozen = k.Sequential([k.Input((3, 4)), L.BatchNormalization(), L.Dense(4)], name="frozen")
    frozen.trainable = False
    item = k.Input((3, 4))
    shared = L.Dense(4, name="shared")
    inner = L.Bidirectional(L.GRU(2, return_sequences=True))(L.BatchNormalization()(frozen(item)))
    block = k.Model(item, [shared(L.TimeDistributed(L.BatchNormalization())(inner)), inner], name="block")
    x = k.Input((3, 4), name="x")
    first, second = block(x)
    return [x], [shared(first), block(second)[0]]


@case("2.h5", "3.keras")
def free_length(k, L):
    x = k.Input((None, 2), name="x")
    return [x], [L.GRU(3)(L.Conv1D(3, 2)(x))]


@case("2.h5", "3.keras")
def refuse_several(k, L):
    x = k.Input((4, 4, 2), name="x")
    y = L.Lambda(lambda t: t + 1, output_shape=(4, 4, 2), name="plus_one")(L.Conv2D(2, 1, name="stem")(x))
    y = L.UpSampling2D(interpolation="bicubic", name="enlarge")(y)
    y = L.TimeDistributed(L.Discretization([0.0, 1.0]), name="each_row")(y)
    return [x], [L.Flatten(name="flat")(y)]


def randomize(model, rng):
    for weight in model.weights:
        values = rng.normal(scale=0.5, size=weight.shape)
        if "float" in str(weight.dtype):
            weight.assign(np.abs(values) + 0.3 if "variance" in weight.name else values)


def samples(rng, tensor):
    shape = (SAMPLES, *[7 if extent is None else extent for extent in tensor.shape[1:]])
    make = {"padded_steps": padded_steps, "padded_tokens": padded_tokens}.get(tensor.name)
    return (make(rng, shape) if make else rng.normal(size=shape)).astype("float32")


def save(root, build, generation, suffixes):
    k = {"2": tf_keras, "3": keras}[generation]
    k.backend.clear_session()
    rng = np.random.default_rng(0)
    inputs, outputs = build(k, k.layers)
    model = k.Model(inputs, outputs)
    randomize(model, rng)
    folder = root / f"{build.__name__.replace('_', '-')}-keras{generation}"
    folder.mkdir(parents=True, exist_ok=True)
    for suffix in suffixes:
        model.save(str(folder / f"model.{suffix}"))
    if build.__name__.startswith("refuse"):
        return
    values = {tensor.name: samples(rng, tensor) for tensor in inputs}
    results = tf.nest.flatten(model([tf.constant(value) for value in values.values()], training=False))
    np.savez(folder / "input.npz", **values)
    np.savez(folder / "expected.npz", *[np.asarray(result, "float32") for result in results])


def save_unreadable_files(folder):
    """HDF5 files that an importer has to refuse."""
    folder.mkdir(parents=True, exist_ok=True)
    model = tf_keras.Sequential([tf_keras.Input((2,)), tf_keras.layers.Dense(1, use_bias=False, name="dense")])
    model.save_weights(folder / "weights-only.h5")
    kernel = "model_weights/dense/dense/kernel:0"
    for name in ["external-link", "external-storage"]:
        model.save(folder / f"{name}.h5")
        with h5py.File(folder / f"{name}.h5", "r+") as file:
            del file[kernel]
            if name == "external-link":
                file[kernel] = h5py.ExternalLink("weights-only.h5", "dense/dense/kernel:0")
            else:
                file.create_dataset(kernel, (2, 1), "float32", external=[("weights-only.h5", 0, 8)])


if __name__ == "__main__":
    if len(sys.argv) == 2:
        save_unreadable_files(Path(sys.argv[1]) / "unreadable")
    for build, files in CASES:
        if len(sys.argv) == 2 or build.__name__ in sys.argv[2:]:
            for generation in sorted({file[0] for file in files}):
                save(Path(sys.argv[1]), build, generation, [file[2:] for file in files if file[0] == generation])
