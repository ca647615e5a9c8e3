"""Keras models with random weights, for benchmarks in which only their size matters."""

import keras
import numpy as np


def mobilenet_v2(**arguments: object) -> keras.Model:
    keras.utils.set_random_seed(1)
    return keras.applications.MobileNetV2(weights=None, **arguments)


def save_with_samples(model: keras.Model, sample_count: int) -> None:
    """Writes net.keras, and random samples.npy to which its batch norms are fitted."""
    samples = np.random.default_rng(0).uniform(-1, 1, (sample_count, *model.input_shape[1:])).astype(np.float32)
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples[:8], training=True)
    model.save("net.keras")
    np.save("samples.npy", samples)
