#!/usr/bin/env python3
"""Times shaderkiln beside LLVM, DXC and `cp -r`, in one run, and draws the chart.

Each figure is the median CPU time of a whole process on one thread, with its output on a RAM disk. The contenders
take turns, so that a busy moment falls on all alike. Duplicates and the cache play no part. DXC is timed when
DXC_BIN names the folder of its programs. Prints Markdown.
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

from measuring import Command, measure, peak_megabytes, ram_disk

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
Contenders = Mapping[str, Callable[[], float]]


@dataclass(frozen=True)
class Job:
    title: str
    folder: Path
    flags: list[str]
    goal: int
    """How many times as fast as LLVM it is to be."""
    pipeline: bool = False
    """Whether the peers optimize too. If not, they only read and write."""
    peer_folder: Path | None = None


class Race:
    def __init__(self, shaderkiln: Path, judge: Path, scratch: Path, runs: int) -> None:
        self.shaderkiln, self.judge, self.scratch, self.runs = shaderkiln, judge, scratch, runs
        self.out = scratch / "out"
        self.dxc = Path(os.environ["DXC_BIN"]) if os.environ.get("DXC_BIN") else None

    def ours(self, source: Path, *flags: str | Path) -> Command:
        return [self.shaderkiln, "opt", source, "-o", self.out, *flags]

    def clear(self) -> None:
        if self.out.is_dir():
            shutil.rmtree(self.out)
        self.out.unlink(missing_ok=True)

    def medians(self, contenders: Contenders, runs: int = 0) -> dict[str, float]:
        """The first round warms up, and does not count."""
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(1 + (runs or self.runs)):
            for name, run in contenders.items():
                self.clear()
                times[name].append(run())
        return {name: statistics.median(values[1:]) for name, values in times.items()}

    def walls(self, commands: Mapping[str, Command], runs: int = 0) -> dict[str, float]:
        def timer(command: Command) -> Callable[[], float]:
            return lambda: measure(command).wall

        return self.medians({name: timer(command) for name, command in commands.items()}, runs)

    def one_thread(self, job: Job) -> dict[str, float]:
        folder = job.peer_folder or job.folder
        passes = "pipeline" if job.pipeline else "roundtrip"
        llvm: Command = [self.judge, "baseline", folder, self.out, "--passes", passes, "--jobs", "1"]
        contenders = {
            "shaderkiln": lambda: measure(self.ours(job.folder, "--no-dedup", "-j", "1", *job.flags)).cpu,
            "LLVM": lambda: measure(llvm).cpu,
            "cp -r": lambda: measure(["cp", "-r", job.folder, self.out]).cpu,
        }
        if self.dxc:
            script, library = Path(__file__).with_name("dxc_optimizer.py"), self.dxc.parent / "lib/libdxcompiler.so"
            dxc: Command = [sys.executable, script, library, folder, self.out, *(DXC_PIPELINE if job.pipeline else [])]
            contenders["DXC"] = lambda: float(subprocess.check_output(dxc))
        return self.medians(contenders)

    def speed_up(self, source: Path, *flags: str) -> float:
        walls = self.walls({jobs: self.ours(source, "--no-dedup", "-j", jobs, *flags) for jobs in "12"})
        return walls["1"] / walls["2"]

    def row(self, job: Job, times: dict[str, float]) -> str:
        ours = times["shaderkiln"]
        peers = [
            f"{times[p] * 1e3:.0f} ms ({times[p] / ours:.1f}x)" if p in times else "not run" for p in ("LLVM", "DXC")
        ]
        goal = f"{job.goal}x LLVM: {'met' if times['LLVM'] / ours >= job.goal else 'missed'}"
        scaling = f"{self.speed_up(job.folder, *job.flags):.2f}x"
        self.clear()
        memory = f"{peak_megabytes(self.ours(job.folder, '-j', '2', *job.flags)):.0f} MB"
        cells = [job.title, f"{ours * 1e3:.1f} ms", *peers, f"{times['cp -r'] * 1e3:.1f} ms", goal, scaling, memory]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path, help="a release build")
    parser.add_argument("shared", type=Path, help="the folder that holds corpus/ and judge/")
    parser.add_argument("--engine", type=Path, help="a folder of engine-sized shaders in register form")
    parser.add_argument("--library", type=Path, help="one module of many functions, to time on two threads")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    corpus, cleanup = arguments.shared / "corpus", ["--passes", "dxil-cleanup"]
    jobs = [
        Job("DXC -O3 cache, default pipeline", corpus / "cache/o3", [], 10, pipeline=True),
        Job("DXC -Od cache, default pipeline", corpus / "cache/od", [], 10, pipeline=True),
        Job("DXC -O3 cache, read and write", corpus / "cache/o3", ["--passes", "none"], 6),
        Job("Tiny register-form shaders, `dxil-cleanup`", corpus / "raw", cleanup, 3),
        Job("DXBC, convert and clean up", corpus / "dxbc", ["--convert-dxbc", *cleanup], 3, peer_folder=corpus / "raw"),
    ]
    if arguments.engine:
        jobs.append(Job("Engine-sized register-form shaders, `dxil-cleanup`", arguments.engine, cleanup, 7))

    with ram_disk() as scratch:
        race = Race(arguments.shaderkiln.resolve(), arguments.shared / "judge/judge", Path(scratch), arguments.runs)
        print(
            "| Job | shaderkiln | LLVM | DXC | `cp -r` | Goal | Two threads | Peak memory |", "|---" * 8 + "|", sep="\n"
        )
        results = []
        for job in jobs:
            results.append((job, race.one_thread(job)))
            print(race.row(*results[-1]), flush=True)
        print()
        race.print_warm_cache(corpus / "cache")
        race.print_one_shader(min((corpus / "cache/o3").glob("*.dxil"), key=lambda path: path.stat().st_size))
        if arguments.library:
            print(f"- One module of many functions on two threads: {race.speed_up(arguments.library):.2f}x.")
    if arguments.chart:
        arguments.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
