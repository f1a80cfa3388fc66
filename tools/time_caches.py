#!/usr/bin/env python3
"""Times shaderkiln beside LLVM, DXC and `cp -r`, in one run, and draws the chart.

Each figure is the median CPU time of a whole process on one thread, with its output on a RAM disk. Duplicates and
the cache play no part. DXC is timed when DXC_BIN names the folder of its programs, and LLVM when --judge names the
judge. Prints Markdown.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

from measuring import Command, measure, medians, peak_megabytes, ram_disk

DXC_PIPELINE = [
    "sroa",
    "early-cse",
    "correlated-propagation",
    "dxil-loop-deletion",
    "simplifycfg",
    "instcombine",
    "gvn",
    "adce",
]
COLOURS = {"shaderkiln": "#d4622a", "LLVM": "#6f87a6", "DXC": "#9a9fa6"}


@dataclass(frozen=True)
class Job:
    title: str
    folder: Path
    flags: list[str]
    pipeline: bool = False
    """Whether the peers optimize too. If not, they only read and write."""


class Race:
    def __init__(self, shaderkiln: Path, judge: Path | None, scratch: Path, runs: int) -> None:
        self.shaderkiln, self.judge, self.scratch, self.runs = shaderkiln, judge, scratch, runs
        self.out = scratch / "out"
        self.dxc = Path(os.environ["DXC_BIN"]) if os.environ.get("DXC_BIN") else None

    def ours(self, source: Path, *flags: str | Path) -> Command:
        return [self.shaderkiln, "opt", source, "-o", self.out, *flags]

    def clear(self) -> None:
        if self.out.is_dir():
            shutil.rmtree(self.out)
        self.out.unlink(missing_ok=True)

    def walls(self, commands: Mapping[str, Command], runs: int = 0) -> dict[str, float]:
        def timer(command: Command) -> Callable[[], float]:
            return lambda: measure(command).wall

        return medians({name: timer(command) for name, command in commands.items()}, runs or self.runs, self.clear)

    def one_thread(self, job: Job) -> dict[str, float]:
        folder = job.folder
        passes = "pipeline" if job.pipeline else "roundtrip"
        contenders = {
            "shaderkiln": lambda: measure(self.ours(job.folder, "--no-dedup", "-j", "1", *job.flags)).cpu,
            "cp -r": lambda: measure(["cp", "-r", job.folder, self.out]).cpu,
        }
        if self.judge:
            llvm: Command = [self.judge, "baseline", folder, self.out, "--passes", passes, "--jobs", "1"]
            contenders["LLVM"] = lambda: measure(llvm).cpu
        if self.dxc:
            script, library = Path(__file__).with_name("dxc_optimizer.py"), self.dxc.parent / "lib/libdxcompiler.so"
            dxc: Command = [sys.executable, script, library, folder, self.out, *(DXC_PIPELINE if job.pipeline else [])]
            contenders["DXC"] = lambda: float(subprocess.check_output(dxc))
        return medians(contenders, self.runs, self.clear)

    def speed_up(self, source: Path, *flags: str) -> float:
        walls = self.walls({jobs: self.ours(source, "--no-dedup", "-j", jobs, *flags) for jobs in "12"})
        return walls["1"] / walls["2"]

    def row(self, job: Job, times: dict[str, float]) -> str:
        ours = times["shaderkiln"]
        peers = [
            f"{times[p] * 1e3:.0f} ms ({times[p] / ours:.1f}x)" if p in times else "not run" for p in ("LLVM", "DXC")
        ]
        scaling = f"{self.speed_up(job.folder, *job.flags):.2f}x"
        self.clear()
        memory = f"{peak_megabytes(self.ours(job.folder, '-j', '2', *job.flags)):.0f} MB"
        cells = [job.title, f"{ours * 1e3:.1f} ms", *peers, f"{times['cp -r'] * 1e3:.1f} ms", scaling, memory]
        return f"| {' | '.join(cells)} |"

    def print_warm_cache(self, folder: Path) -> None:
        warm = self.ours(folder, "--cache", self.scratch / "cache")
        walls = self.walls({"warm": warm, "copy": ["cp", "-r", folder, self.out]})
        self.clear()
        again = statistics.median([measure(warm).wall for _ in range(1 + self.runs)][1:])
        print(f"- A warm cache, all threads, wall time: {walls['warm'] * 1e3:.1f} ms into an empty folder,", end=" ")
        print(f"{again * 1e3:.1f} ms over the last output. `cp -r`: {walls['copy'] * 1e3:.1f} ms.")

    def print_one_shader(self, shader: Path) -> None:
        commands = {"shaderkiln": self.ours(shader)}
        if self.dxc:
            commands["dxopt"] = [self.dxc / "dxopt", f"-o={self.out}", shader, *(f"-{name}" for name in DXC_PIPELINE)]
        walls = ", ".join(f"{name} {wall * 1e3:.2f} ms" for name, wall in self.walls(commands, runs=51).items())
        print(f"- One shader of {shader.stat().st_size:,} bytes as a whole process, wall time: {walls}.")


def chart(results: list[tuple[Job, dict[str, float]]]) -> str:
    """A group of bars for each job, each group to its own scale. The text is legible on light and dark."""
    left, width, y = 90, 480, 22
    shapes = ['<text y="14">CPU time on one thread; shorter is better</text>']
    for job, times in results:
        bars = {name: times[name] for name in COLOURS if name in times}
        y += 24
        title = job.title.replace("`", "") + (
            "" if job.pipeline or "none" in job.flags else " (peers only read and write)"
        )
        shapes.append(f'<text y="{y}" font-weight="bold">{escape(title)}</text>')
        for name, seconds in bars.items():
            y += 19
            length = width * seconds / max(bars.values())
            ratio = "" if name == "shaderkiln" else f", {seconds / times['shaderkiln']:.1f}x as long"
            shapes += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{left}" y="{y - 12}" width="{length:.1f}" height="15" rx="2" fill="{COLOURS[name]}"/>',
                f'<text x="{left + length + 6:.1f}" y="{y}">{seconds * 1e3:,.0f} ms{ratio}</text>',
            ]
    style = 'font-family="sans-serif" font-size="13" fill="#777d85"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{y + 10}" viewBox="0 0 760 {y + 10}" {style}>'
    return "\n".join([head, *shapes, "</svg>\n"])


def jobs_of(arguments: argparse.Namespace) -> list[Job]:
    cleanup = ["--passes", "dxil-cleanup"]
    jobs = [Job(f"{title}, default pipeline", Path(path), [], pipeline=True) for title, path in arguments.cache]
    jobs += [Job(f"{title}, read and write", Path(path), ["--passes", "none"]) for title, path in arguments.copy]
    jobs += [Job(f"{title}, `dxil-cleanup`", Path(path), cleanup) for title, path in arguments.registers]
    return jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path, help="a release build")
    folders = {
        "--cache": "DXIL for the default pipeline; the first also times a warm cache and one shader",
        "--copy": "DXIL to read and write",
        "--registers": "DXIL in register form, to clean up",
    }
    for flag, meaning in folders.items():
        parser.add_argument(flag, nargs=2, action="append", default=[], metavar=("TITLE", "DIR"), help=meaning)
    parser.add_argument("--judge", type=Path, help="a program whose `baseline` runs LLVM over a folder")
    parser.add_argument("--library", type=Path, help="one module of many functions, to time on two threads")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()

    with ram_disk() as scratch:
        race = Race(arguments.shaderkiln.resolve(), arguments.judge, Path(scratch), arguments.runs)
        print("| Job | shaderkiln | LLVM | DXC | `cp -r` | Two threads | Peak memory |", "|---" * 7 + "|", sep="\n")
        results = []
        for job in jobs_of(arguments):
            results.append((job, race.one_thread(job)))
            print(race.row(*results[-1]), flush=True)
        print()
        for _, path in arguments.cache[:1]:
            race.print_warm_cache(Path(path))
            race.print_one_shader(min(Path(path).rglob("*.dxil"), key=lambda shader: shader.stat().st_size))
        if arguments.library:
            print(f"- One module of many functions on two threads: {race.speed_up(arguments.library):.2f}x.")
    if arguments.chart:
        arguments.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
