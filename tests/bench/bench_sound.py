"""Prints the table of docs/sound.md, and what a push takes.

usage: bench_sound.py BINPOINT_CLI CORPUS
"""

import json
from pathlib import Path

import numpy as np
from command_line import CommandLine, in_scratch_folder


def print_case(cli: CommandLine, folder: Path) -> None:
    case = json.loads((folder / "case.json").read_text())
    flags: list[object] = ["--front-end", folder / "front-end.json"] if (folder / "front-end.json").exists() else []
    for key, flag in (("hop", "--hop"), ("columns", "--columns"), ("target", "--target-columns")):
        if key in case:
            flags += [flag, ",".join(map(str, np.atleast_1d(case[key])))]
    calibration, test = (next((folder.parent / case["data"]).glob(f"{part}*")) for part in ("calib", "test"))
    model, project = next(folder.glob("model.*")), f"{folder.name}.binpoint"
    cli.run("quantize", model, "--calib", calibration, *flags, "-o", project)

    expected = np.load(folder / "expected.npy")
    decibels = []
    for subject in (model, project):
        cli.run("run", subject, "--input", test, *flags, "-o", "outputs.npy")
        error = np.load("outputs.npy").reshape(expected.shape) - expected
        decibels.append(f"{10 * np.log10(np.sum(expected**2) / np.sum(error**2)):.1f}")
    instructions = cli.on_cortex_m4(project)["instructions"]
    print(f"| {folder.name} | {' | '.join(decibels)} | {case['peer_sqnr_db']} | {instructions:,} |", flush=True)


def main(cli: CommandLine, corpus: Path) -> None:
    print("| Model | Float | Fixed point | Peer | Instructions |\n|---|--:|--:|--:|--:|")
    for case in sorted((corpus / "signals").glob("*/case.json")):
        print_case(cli, case.parent)

    wake_word = corpus / "mlperf-tiny/sww"
    cli.run("quantize", wake_word / "model.onnx", "--calib", wake_word / "calib.npy", "-o", "sww.binpoint")
    print("\n| Model | Hop | A push | A run |\n|---|--:|--:|--:|")
    for name, hop in (("digits-mel", 160), ("sww", 1)):
        push = cli.on_cortex_m4(f"{name}.binpoint", "--stream", hop)["push_instructions"]
        print(f"| {name} | {hop} | {push:,} | {cli.on_cortex_m4(f'{name}.binpoint')['instructions']:,} |")


if __name__ == "__main__":
    in_scratch_folder(main)
