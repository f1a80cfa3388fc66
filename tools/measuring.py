"""Runs a command and says what it cost."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """Seconds."""

    cpu: float
    wall: float


def ram_disk() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder in memory, so that the disk's speed is not what is measured."""
    return tempfile.TemporaryDirectory(dir="/dev/shm")


def measure(command: Command) -> Cost:
    """Ends the script if the command fails: the time of a failure means nothing."""
    arguments = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(arguments[0], arguments, os.environ, file_actions=quiet), 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(arguments)}")
    return Cost(usage.ru_utime + usage.ru_stime, wall)


def medians(contenders: Mapping[str, Callable[[], float]], runs: int, prepare: Callable[[], None]) -> dict[str, float]:
    """The contenders take turns, so that a busy moment falls on all alike. The first round only warms up."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + runs):
        for name, run in contenders.items():
            prepare()
            times[name].append(run())
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def peak_megabytes(command: Command) -> float:
    """Asks GNU time: a child of this process would report Python's own peak, if that is higher."""
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6
