"""Synthesises three words from their formants, and trains the example's model on them. Needs TensorFlow."""

import json
import wave
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

Sound = NDArray[np.float64]

HERE = Path(__file__).parent
FRONT_END = json.loads((HERE / "front-end.json").read_text())
RATE: int = FRONT_END["sample_rate"]
LENGTH: int = FRONT_END["samples"]

# Each row is a moment in a word: its share of the time, the voice, the hiss, and two formants in Hz.
WORDS = {
    "no": [(0, 0, 0, 250, 1400), (0.2, 0.3, 0, 250, 1400), (0.3, 1, 0, 550, 1000), (1, 0, 0, 350, 750)],
    "stop": [
        (0, 0, 0.5, 700, 1200),
        (0.25, 0, 1, 700, 1200),
        (0.35, 0, 0, 700, 1200),
        (0.45, 1, 0, 750, 1150),
        (0.8, 0.8, 0, 700, 1050),
        (1, 0, 0, 400, 800),
    ],
    "yes": [(0, 0, 0, 280, 2300), (0.3, 1, 0, 550, 1850), (0.6, 0, 0.3, 550, 1750), (1, 0, 1, 550, 1750)],
}
CLASSES = ["_silence", *WORDS]
random = np.random.default_rng(1)


def spoken(word: str) -> Sound:
    time = np.linspace(0, 1, int(RATE * random.uniform(0.35, 0.5)))
    shares, *tracks = np.array(WORDS[word]).T
    voice, hiss, *formants = (np.interp(time, shares, track) for track in tracks)
    pitch = random.uniform(90, 220) * (1.1 - 0.25 * time)
    throat = random.uniform(0.9, 1.15)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    sound = 0.1 * hiss * np.diff(random.normal(size=time.size + 2), 2)
    for harmonic in range(1, int(RATE / 2 / pitch.max())):
        gain = sum(1 / (1 + ((harmonic * pitch - throat * formant) / 90) ** 2) for formant in formants)
        sound += voice * gain * np.sin(harmonic * phase) / np.sqrt(harmonic)
    return np.asarray(sound / np.abs(sound).max() * 10 ** random.uniform(-1.3, -0.2))


def noise(length: int) -> Sound:
    return np.asarray(random.normal(0, 10 ** random.uniform(-4, -2.2), length))


def clip(name: str) -> Sound:
    """Silence may hold the very start or end of a word, as the windows of a stream do."""
    sound = spoken(name if name in WORDS else str(random.choice(list(WORDS))))
    cut = int(sound.size * random.uniform(0.5, 1.2))
    outside = int(random.choice([-cut, LENGTH - sound.size + cut]))
    start = LENGTH + (int(random.integers(LENGTH - sound.size)) if name in WORDS else outside)
    around = noise(3 * LENGTH)
    around[start : start + sound.size] += sound
    return around[LENGTH : 2 * LENGTH]


def features(clips: Sound) -> Sound:
    spectra = tf.abs(tf.signal.stft(clips.astype("float32"), FRONT_END["frame_length"], FRONT_END["frame_step"]))
    bands = tf.signal.linear_to_mel_weight_matrix(
        FRONT_END["num_mel_bins"], spectra.shape[-1], RATE, FRONT_END["lower_edge_hertz"], FRONT_END["upper_edge_hertz"]
    )
    return np.asarray(tf.math.log(spectra @ bands + FRONT_END["log"]))


def save(path: Path, sound: Sound) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(sound * 32768).astype("<i2").tobytes())


def main() -> None:
    keras.utils.set_random_seed(1)
    labels = random.integers(len(CLASSES), size=3000)
    inputs = features(np.array([clip(CLASSES[label]) for label in labels]))
    model = keras.Sequential([keras.Input(inputs.shape[1:], name="sound"), keras.layers.BatchNormalization()])
    for dilation in (1, 2, 4):
        model.add(keras.layers.Conv1D(16, 3, dilation_rate=dilation, activation="relu"))
    model.add(keras.layers.GlobalAveragePooling1D())
    model.add(keras.layers.Dense(len(CLASSES), activation="softmax", name="word"))
    trainer = keras.Sequential([model])  # so that the saved file has no optimizer
    trainer.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    trainer.fit(inputs, labels, epochs=20, validation_split=0.1, verbose=2)
    model.save(HERE / "model.keras")

    for name in CLASSES:
        for take in range(1, 7):
            save(HERE / "recordings" / name / f"{take}.wav", clip(name))
    pause = np.zeros(LENGTH)
    said = np.concatenate([pause, spoken("yes"), pause, spoken("no"), pause, spoken("stop"), pause])
    save(HERE / "said.wav", said + noise(said.size))
    heard = tf.audio.decode_wav(tf.io.read_file(str(HERE / "recordings/yes/1.wav"))).audio
    np.save(HERE / "yes-1.npy", features(heard.numpy().T)[0])


if __name__ == "__main__":
    main()
