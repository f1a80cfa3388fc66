#!/usr/bin/env python3
"""Prints how the time and the memory of every pass grow on awkward shapes at 1, 10 and 100 times a size.

Each figure is of one whole `shaderkiln opt` process on one thread: its CPU time and its peak resident memory,
which never reads lower than this script's own.
Exits 1 if ten times the input takes more than LIMIT times either, or if a run fails.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

# These refuse DXIL, so they get the shapes as kernels.
SPIRV_PASSES = ("simplify-pointer-bitcast", "spirv-emit-intrinsics")
# Below this, a run's time is mostly the start of the process and the clock's grain.
SHORTEST_MILLISECONDS = 10
CPU_LIMIT_SECONDS = 60


class Cost(NamedTuple):
    # Milliseconds, or millions of instructions. Infinite if the run failed or was cut off.
    work: float
    megabytes: float


def every_pass(shaderkiln: str) -> list[str]:
    table = subprocess.run([shaderkiln, "passes"], capture_output=True, text=True, check=True).stdout.split("\n\n")[0]
    return ["none", "default", *(row.split()[0] for row in table.splitlines())]


def limited(command: list[str]) -> list[str]:
    return ["sh", "-c", f'ulimit -t {CPU_LIMIT_SECONDS}; exec "$@"', "sh", *command]


def timed(command: list[str]) -> Cost:
    _, status, usage = os.wait4(os.posix_spawnp("sh", limited(command), os.environ), 0)
    milliseconds = max(1000 * (usage.ru_utime + usage.ru_stime), SHORTEST_MILLISECONDS)
    return Cost(milliseconds if status == 0 else math.inf, usage.ru_maxrss / 1024)


def counted(command: list[str]) -> Cost:
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={os.devnull}"]
    done = subprocess.run(limited(valgrind + command), capture_output=True, text=True, check=False)
    count = re.search(r"I +refs: +([\d,]+)", done.stderr)
    millions = int(count[1].replace(",", "")) / 1e6 if count and done.returncode == 0 else math.inf
    return Cost(millions, timed(command).megabytes)


def growth(costs: list[Cost]) -> float:
    """The worst factor between one size and the next."""
    if any(math.isinf(cost.work) for cost in costs):
        return math.inf
    return max(max(b.work / a.work, b.megabytes / a.megabytes) for a, b in pairwise(costs))


def costs_of(commands: list[list[str]], measure: Callable[[list[str]], Cost], limit: float) -> list[Cost]:
    costs = [measure(command) for command in commands]
    # Other work on the machine only ever adds time, so a near miss gets two more tries.
    for _ in range(2):
        if measure is timed and limit < growth(costs) < 2 * limit:
            costs[-1] = min(costs[-1], measure(commands[-1]))
    return costs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln")
    parser.add_argument("synth", help="the built example: target/release/examples/synth")
    parser.add_argument("--counts", type=int, nargs="+", default=[300, 3000, 30_000], help="each ten times the last")
    parser.add_argument("--limit", type=float, default=14)
    parser.add_argument("--passes", nargs="+", help="by default none, the default pipeline and each pass")
    parser.add_argument("--shapes", nargs="+")
    parser.add_argument("--instructions", action="store_true", help="count with valgrind, which load cannot disturb")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    measure, unit = (counted, "million instructions") if options.instructions else (timed, "ms")
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for count in map(str, options.counts):
            for kind, flags in ("dxil", []), ("kernels", ["--kernels"]):
                folder = Path(scratch, kind, count)
                subprocess.run([options.synth, "shapes", folder, "--count", count, *flags], check=True)
        columns = len(options.counts)
        print(f"{'pass':<24} {'shape':<11} {unit:>{8 * columns - 1}} {'MB':>{6 * columns - 1}}  growth")
        for passes in options.passes or every_pass(options.shaderkiln):
            kind = "kernels" if any(name in passes for name in SPIRV_PASSES) else "dxil"
            folders = [Path(scratch, kind, str(count)) for count in options.counts]
            command = [options.shaderkiln, "opt", "-o", f"{scratch}/out", "-j", "1", "--quiet"]
            command += [] if passes == "default" else ["--passes", passes]
            for shape in sorted(path.stem for path in folders[0].iterdir()):
                if options.shapes and shape not in options.shapes:
                    continue
                costs = costs_of([[*command, f"{folder}/{shape}.bc"] for folder in folders], measure, options.limit)
                works = " ".join(f"{cost.work:7.0f}" for cost in costs)
                sizes = " ".join(f"{cost.megabytes:5.0f}" for cost in costs)
                mark = "  TOO FAST A GROWTH" if growth(costs) > options.limit else ""
                print(f"{passes:<24} {shape:<11} {works} {sizes}  {growth(costs):5.1f}x{mark}", flush=True)
                worst = max(worst, growth(costs))
    print(f"worst growth for ten times the input: {worst:.1f}x")
    return int(not 0 < worst <= options.limit)


if __name__ == "__main__":
    sys.exit(main())
