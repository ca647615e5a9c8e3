"""Prints the tables of docs/fitting.md: what a RAM budget and 4-bit weights save and cost on Cortex-M4.

usage: bench_fitting.py BINPOINT_CLI CORPUS
"""

from pathlib import Path

import numpy as np
from command_line import CommandLine, in_scratch_folder
from untrained import mobilenet_v2, save_with_samples

EIGHT_BITS = ("--bits", 8, "--io-bits", 8)


def print_budgets(cli: CommandLine, name: str, model: Path, samples: Path, budgets: list[str]) -> None:
    cli.run("quantize", model, "--calib", samples, *EIGHT_BITS, "-o", "net.binpoint")
    np.save("one.npy", np.load(samples)[:1])
    fastest = cli.on_cortex_m4("net.binpoint", "--data", "one.npy")
    for budget in budgets:
        fitted = cli.on_cortex_m4("net.binpoint", "--data", "one.npy", "--max-ram", *budget.split())
        print(
            f"| {name} | {fastest['arena_bytes']:,} | `{budget}` | {fitted['arena_bytes']:,} "
            f"| {fitted['instructions'] / fastest['instructions']:.2f} "
            f"| {fitted['flash_bytes'] - fastest['flash_bytes']:+,} |",
            flush=True,
        )


def print_nibbles(cli: CommandLine, name: str, model: Path, data: Path) -> None:
    costs, results = [], []
    for width in (8, 4):
        cli.run("quantize", model, "--calib", data / "calib.npy", *EIGHT_BITS, "--weight-bits", width, "-o", "net.binpoint")
        costs.append(cli.on_cortex_m4("net.binpoint"))
        results.append(cli.figures("compare", "net.binpoint", "--data", data / "test.npz", "--no-diagnosis"))
    wide, narrow = costs
    accuracies = " | ".join(f"{result['fixed_accuracy_pct']:.1f}" for result in results)
    print(
        f"| {name} | {narrow['flash_bytes']:,} | {100 * narrow['flash_bytes'] / wide['flash_bytes']:.0f} % "
        f"| {narrow['instructions'] / wide['instructions']:.2f} | {results[0]['float_accuracy_pct']:.1f} | {accuracies} |",
        flush=True,
    )


def main(cli: CommandLine, corpus: Path) -> None:
    tiny = corpus / "mlperf-tiny"
    print("| Model | Fastest arena | `--max-ram` | Arena | Instructions | Flash |\n|---|--:|---|--:|--:|--:|")
    for name, budgets in (("resnet8", ["22000"]), ("vww", ["32000", "18000 --input-rows"])):
        print_budgets(cli, name, tiny / name / "model.onnx", tiny / name / "calib.npy", budgets)
    for side, budgets in ((96, ["38000"]), (224, ["170000", "100000 --input-rows"])):
        save_with_samples(mobilenet_v2(input_shape=(side, side, 3), alpha=0.35, classes=2), 16)
        print_budgets(cli, f"MobileNetV2-0.35, {side}x{side}", Path("net.keras"), Path("samples.npy"), budgets)

    print("\n| Model | Flash | of 8 bits' | Instructions | Float, % | 8 bits, % | 4 bits, % |\n|---|" + "--:|" * 6)
    for name in ("kws", "resnet8"):
        print_nibbles(cli, name, tiny / name / "model.onnx", tiny / name)
    print_nibbles(cli, "lenet", corpus / "fashion/lenet.onnx", corpus / "fashion")


if __name__ == "__main__":
    in_scratch_folder(main)
