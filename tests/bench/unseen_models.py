"""Small Keras models of many kinds, and the corpus data that each is trained on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers

Pairs = tuple[np.ndarray, np.ndarray]


@dataclass
class Kind:
    data: Callable[[Path], Pairs]
    body: Callable[[Any], Any]
    loss: Any
    epochs: int


def labelled(file: Path) -> Pairs:
    arrays = np.load(file)
    return arrays["x"].astype("float32"), arrays["y"]


def standardised(x: np.ndarray) -> np.ndarray:
    axes = tuple(range(x.ndim - 1))
    return ((x - x.mean(axes)) / x.std(axes)).astype("float32")


def fashion(corpus: Path) -> Pairs:
    x, y = labelled(corpus / "fashion/test.npz")
    return x.reshape(-1, 28, 28, 1), y


def noisy_fashion(corpus: Path) -> Pairs:
    x = fashion(corpus)[0][:800]
    return (x + np.random.default_rng(0).normal(0, 0.2, x.shape)).astype("float32"), x


def fashion_masks(corpus: Path) -> Pairs:
    noisy, clean = noisy_fashion(corpus)
    return noisy, (clean[..., 0] > 0.1).astype("int64")


def cifar(corpus: Path) -> Pairs:
    x, y = labelled(corpus / "mlperf-tiny/resnet8/test.npz")
    return x / 255, y


def keywords(corpus: Path) -> Pairs:
    x, y = labelled(corpus / "mlperf-tiny/kws/test.npz")
    return standardised(x[..., 0]), y


def digits(corpus: Path) -> Pairs:
    folder = corpus / "signals/digits-mel"
    return np.load(folder / "test-features.npy"), np.load(folder / "labels.npy")


def motion(corpus: Path) -> Pairs:
    windows, labels = [], []
    for label, folder in enumerate(sorted((corpus / "signals/motion/test").iterdir())):
        for log in sorted(folder.iterdir()):
            table = np.genfromtxt(log, delimiter=",", names=True)
            rows = np.stack([table[axis] for axis in "xyz"], -1)
            for start in range(0, len(rows) - 47, 24):
                windows.append(rows[start : start + 48])
                labels.append(label)
    return np.array(windows, "float32"), np.array(labels)


def turbine(corpus: Path) -> Pairs:
    table = standardised(np.loadtxt(corpus / "signals/turbine/test.csv", delimiter=",", skiprows=1))
    return table[:, :9], table[:, 9:]


def machine_sound(corpus: Path) -> Pairs:
    x = standardised(labelled(corpus / "mlperf-tiny/ad/test.npz")[0][:, :128])
    return x, x


def chain(*steps: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def apply(x: Any) -> Any:
        for step in steps:
            x = step(x)
        return x

    return apply


def conv(filters: int, size: int = 3, strides: int = 1, activation: str | None = "relu") -> Any:
    return layers.Conv2D(filters, size, strides, "same", activation=activation)


def normed(layer: Any, activation: Any) -> Callable[[Any], Any]:
    return chain(layer, layers.BatchNormalization(momentum=0.8), activation)


def inverted_residual(x: Any) -> Any:
    def hard() -> Any:
        return layers.Activation("hard_swish")

    x = normed(conv(8, strides=2, activation=None), hard())(x)
    for filters, strides in ((12, 2), (12, 1)):
        wide = normed(conv(3 * filters, 1, activation=None), hard())(x)
        wide = normed(layers.DepthwiseConv2D(3, strides, "same"), hard())(wide)
        narrow = conv(filters, 1, activation=None)(wide)
        x = x + narrow if strides == 1 else narrow
    return layers.Dense(10)(layers.Flatten()(x))


def densely_joined(x: Any) -> Any:
    x = conv(12, strides=2)(x)
    for _ in range(3):
        x = layers.Concatenate()([x, normed(conv(8, activation=None), layers.ReLU())(x)])
    return chain(conv(16, 1), layers.AveragePooling2D(4), layers.Flatten(), layers.Dense(10, "softmax"))(x)


def gated(x: Any) -> Any:
    x = layers.Conv1D(20, 1)(x)
    for dilation in (1, 3):
        signal, gate = (layers.Conv1D(20, 3, 1, "same", dilation_rate=dilation, activation=f) for f in ("tanh", "sigmoid"))
        x = x + layers.Conv1D(20, 1)(signal(x) * gate(x))
    return layers.Dense(12)(layers.GlobalMaxPooling1D()(x))


def mixer(x: Any) -> Any:
    x = layers.Reshape((16, 24))(layers.Conv2D(24, 7, 7)(x))
    x = x + chain(layers.LayerNormalization(), layers.Permute((2, 1)), dense([24, 16], "gelu"), layers.Permute((2, 1)))(x)
    x = x + chain(layers.LayerNormalization(), dense([48, 24], "gelu"))(x)
    return layers.Dense(10)(layers.GlobalAveragePooling1D()(x))


def attention(x: Any) -> Any:
    x = layers.Conv1D(24, 4, 4, activation="relu")(x)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 12)(x, x))
    return layers.Dense(10)(layers.Flatten()(x))


def pyramid(x: Any) -> Any:
    fine = conv(6, 5)(x)
    coarse = chain(conv(10, strides=2), conv(6), layers.UpSampling2D(interpolation="bilinear"))(fine)
    return conv(2, activation=None)(fine + coarse)


def dense(sizes: list[int], activation: str) -> Callable[[Any], Any]:
    return chain(*(layers.Dense(size, activation) for size in sizes[:-1]), layers.Dense(sizes[-1]))


def kinds() -> dict[str, Kind]:
    logits = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    shares = "sparse_categorical_crossentropy"
    leaky = [chain(conv(size, activation="leaky_relu"), layers.MaxPool2D()) for size in (8, 16, 24)]
    smooth = [chain(layers.Conv2D(size, 5, activation="tanh"), layers.AveragePooling2D(2)) for size in (6, 12)]
    swishes = [normed(layers.Conv1D(size, 3, 2), layers.Activation("swish")) for size in (24, 32, 32)]
    strided = [normed(layers.Conv1D(size, 7, 2), layers.ReLU()) for size in (16, 32)]
    sharpening = [conv(10, 5), conv(6, 1), conv(1, 5, activation=None)]
    return {
        "inverted residual, hard swish": Kind(fashion, inverted_residual, logits, 8),
        "tanh, average pools": Kind(fashion, chain(*smooth, layers.Flatten(), layers.Dense(10, "softmax")), shares, 8),
        "mixer, GELU, layer norm": Kind(fashion, mixer, logits, 12),
        "denoiser": Kind(noisy_fashion, chain(*sharpening), "mse", 8),
        "segmentation pyramid": Kind(fashion_masks, pyramid, logits, 6),
        "densely joined": Kind(cifar, densely_joined, shares, 10),
        "leaky ReLU": Kind(cifar, chain(*leaky, layers.Flatten(), layers.Dense(10)), logits, 12),
        "gated, dilated": Kind(keywords, gated, logits, 20),
        "swish, 1-D": Kind(keywords, chain(*swishes, layers.Flatten(), layers.Dense(12, "softmax")), shares, 20),
        "attention": Kind(digits, attention, logits, 40),
        "motion": Kind(motion, chain(*strided, layers.GlobalAveragePooling1D(), layers.Dense(6)), logits, 15),
        "regression, SELU": Kind(turbine, dense([48, 24, 12, 2], "selu"), "mse", 25),
        "autoencoder": Kind(machine_sound, dense([96, 32, 12, 32, 96, 128], "relu"), "mse", 25),
    }
