#!/usr/bin/env python3
"""Permutations of uber-shaders against DXC's builds with the same values: their code, and the time to make them.

Times are the least CPU time of several whole processes, which write to memory. dxc makes one permutation in each.
shaderkiln makes many copies of it on one thread, and none is taken for a duplicate.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import uber
from measuring import Command, measure, ram_disk


def text_of(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def code_size(judge: Path, shader: uber.Uber, permutation: Path, values: uber.Values) -> tuple[float, int]:
    """The instructions that it runs, as a share of the open shader's, and those in its file. DXC reassociates, hence
    the tolerance. Should that not be enough, the runs up to the difference still count."""
    command: Command = [judge, "same", shader.shader, permutation, "--tolerance", "--work", *uber.judge_fix(values)]
    work = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    before, after = re.findall(r"executed (\d+) before, (\d+) after", work)[0]
    if before == "0":
        sys.exit(f"no run of {permutation} finished: {work}")
    return int(after) / int(before), int(re.findall(r"instructions (\d+)", text_of([judge, "count", permutation]))[0])


def compare(options: argparse.Namespace, scratch: Path) -> list[float]:
    """Prints a line for each set, and gives the geometric means."""

    def least(command: Command) -> float:
        return min(measure(command).cpu for _ in range(options.runs))

    print(f"{'':28}{'executed':>10}{'in file':>10}{'dxc, ms':>10}{'ours, ms':>10}{'times':>10}")
    rows = []
    for shader in uber.find(options.folder):
        for name, values in shader.sets.items():
            theirs, sets = shader.output(options.folder / "baked", name), scratch / "sets.json"
            copies = options.copies if options.dxc else 1
            sets.write_text(json.dumps({str(copy): values for copy in range(copies)}))
            ours = [options.shaderkiln, "specialize", shader.shader, "--sets", sets, "-j1", "--no-dedup", "-o"]
            with ram_disk() as out:
                our_time = min(measure([*ours, Path(out, str(run))]).cpu for run in range(options.runs)) / copies
                builds = [shader.output(Path(out, "0"), "0"), theirs]
                sizes = [code_size(options.judge, shader, build, values) for build in builds]
            row = [mine / dxcs for mine, dxcs in zip(*sizes, strict=True)]
            if options.dxc:
                macros = ["-DBAKED", *(f"-DV_{field}={value}" for field, value in values.items())]
                stage, major, minor = re.findall(
                    r'!\{!"(\w+)", i32 (6), i32 (\d+)\}', text_of([ours[0], "dis", theirs])
                )[0]
                flags = ["-T", f"{stage}_{major}_{minor}", "-O3", "-no-warnings", *macros]
                their_time = least(
                    [options.dxc, shader.shader.with_suffix(".hlsl"), *flags, "-Fo", scratch / "theirs.dxil"]
                )
                row += [their_time * 1e3, our_time * 1e3, their_time / our_time]
            print(f"{theirs.stem:28}" + "".join(f"{figure:10.3f}" for figure in row))
            rows.append(row)
    means = [geometric_mean(column) for column in zip(*rows, strict=True)]
    print(f"{'geometric mean':28}" + "".join(f"{figure:10.3f}" for figure in means))
    return means


def cook(options: argparse.Namespace, scratch: Path) -> None:
    """Makes random permutations of the largest shader, and packs them, on one thread."""
    shader = max(uber.find(options.folder), key=lambda it: it.shader.stat().st_size)
    sets, out, archive = scratch / "sets.json", scratch / "out", scratch / "archive"
    sets.write_text(json.dumps(shader.random_sets(options.cook), separators=(",", ":")))
    print(f"{options.cook} sets of {shader.shader.name}, in {sets.stat().st_size:,} bytes of JSON")
    steps: list[Command] = [["specialize", shader.shader, "--sets", sets, "-o", out], ["pack", out, "-o", archive]]
    for step in steps:
        timed = ["time", "-f", f"{step[0]}: %U s user, %S s system, %e s wall, %M KiB at most"]
        subprocess.run([*timed, options.shaderkiln, *step, "-j1", "--quiet"], check=True)
    print(f"{sum(it.stat().st_size for it in out.iterdir()):,} bytes, packed into {archive.stat().st_size:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("judge", type=Path)
    parser.add_argument("folder", type=Path, help="see uber.py; DXC's builds are baked/NAME.SET.dxil")
    parser.add_argument("--dxc", type=Path, help="the compiler to time; without it, only the code is compared")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--copies", type=int, default=500)
    parser.add_argument(
        "--at-most", type=float, nargs=2, metavar=("EXECUTED", "IN_FILE"), help="fail above these means"
    )
    parser.add_argument("--cook", type=int, metavar="SETS", help="instead, make and pack this many permutations")
    options = parser.parse_args()
    with ram_disk() as scratch:
        if options.cook:
            return cook(options, Path(scratch))
        means = compare(options, Path(scratch))
    if any(mean > limit for mean, limit in zip(means, options.at_most or [], strict=False)):
        sys.exit("the permutations have too much code")


if __name__ == "__main__":
    main()
