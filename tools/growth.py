#!/usr/bin/env python3
"""Prints how the time and the memory of every pass grow on awkward shapes at 1, 10 and 100 times a size.

Each figure is of one whole `shaderkiln opt` process on one thread: its CPU time and its peak resident memory,
which never reads lower than this script's own.
Exits 1 if ten times the input takes more than LIMIT times either.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

PASSES = (
    "none default dxil-cleanup mem2reg sroa instcombine cse dce simplifycfg correlated-propagation "
    "loop-deletion dxil-loop-deletion"
).split()
# Below this, a run's time is mostly the start of the process and the clock's grain.
SHORTEST_SECONDS = 0.01
CPU_LIMIT_SECONDS = 20


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(shaderkiln: str, shader: Path, passes: str) -> Cost:
    """The cost of one run; infinite if it fails or is cut off."""
    command = [shaderkiln, "opt", str(shader), "-o", str(shader.with_suffix(".out")), "-j", "1"]
    command += [] if passes == "default" else ["--passes", passes]
    limited = ["sh", "-c", f'ulimit -t {CPU_LIMIT_SECONDS}; ulimit -v 8000000; exec "$@" >/dev/null 2>&1', "sh"]
    _, status, usage = os.wait4(os.posix_spawnp("sh", limited + command, os.environ), 0)
    return Cost(usage.ru_utime + usage.ru_stime if status == 0 else float("inf"), usage.ru_maxrss / 1024)


def growth(costs: list[Cost]) -> float:
    """The worst factor between one size and the next."""
    if any(cost.seconds == float("inf") for cost in costs):
        return float("inf")
    steps = pairwise(costs)
    return max(max(b.seconds / max(a.seconds, SHORTEST_SECONDS), b.megabytes / a.megabytes) for a, b in steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln")
    parser.add_argument("synth", help="the built example: target/release/examples/synth")
    parser.add_argument("--count", type=int, default=300, help="how often the smallest shapes repeat their part")
    parser.add_argument("--limit", type=float, default=14)
    parser.add_argument("--passes", nargs="+", default=PASSES)
    parser.add_argument("--shapes", nargs="+")
    options = parser.parse_args()

    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(options.count * scale)) for scale in (1, 10, 100)]
        for folder in folders:
            subprocess.run([options.synth, "shapes", folder, "--count", folder.name], check=True)
        print(f"{'shape':<11} {'pass':<23} {'ms':>23} {'MB':>17}  growth")
        for shape in options.shapes or sorted(path.stem for path in folders[0].iterdir()):
            shaders = [folder / f"{shape}.bc" for folder in folders]
            for passes in options.passes:
                costs = [measure(options.shaderkiln, shader, passes) for shader in shaders]
                # Other work on the machine only ever adds time, so a near miss gets two more tries.
                for _ in range(2):
                    if options.limit < growth(costs) < 2 * options.limit:
                        costs[-1] = min(costs[-1], measure(options.shaderkiln, shaders[-1], passes))
                times = " ".join(f"{1000 * cost.seconds:7.0f}" for cost in costs)
                sizes = " ".join(f"{cost.megabytes:5.0f}" for cost in costs)
                mark = "  TOO FAST A GROWTH" if growth(costs) > options.limit else ""
                print(f"{shape:<11} {passes:<23} {times} {sizes}  {growth(costs):5.1f}x{mark}", flush=True)
                worst = max(worst, growth(costs))
    print(f"worst growth for ten times the input: {worst:.1f}x")
    return int(worst > options.limit)


if __name__ == "__main__":
    sys.exit(main())
