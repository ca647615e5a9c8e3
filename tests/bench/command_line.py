"""What the benchmarks that only drive the command line share."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any


class CommandLine:
    def __init__(self, program: Path) -> None:
        self.program = program

    def run(self, *words: object) -> str:
        result = subprocess.run([self.program, *map(str, words)], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            sys.exit(f"{' '.join(map(str, words))} failed:\n{result.stdout}{result.stderr}")
        return result.stdout

    def figures(self, *words: object) -> dict[str, Any]:
        return json.loads(self.run(*words, "--json"))

    def on_cortex_m4(self, project: str, *flags: object) -> dict[str, Any]:
        """Ends the benchmark if the C differs from the simulator."""
        return self.figures("verify", project, "--target", "cortex-m4", *flags)


def in_scratch_folder(benchmark: Callable[[CommandLine, Path], None]) -> None:
    """Takes the program and the corpus from the arguments."""
    program, corpus = (Path(word).resolve() for word in sys.argv[1:3])
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        benchmark(CommandLine(program), corpus)
