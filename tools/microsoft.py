#!/usr/bin/env python3
"""Runs jobs through Microsoft's compiler and validator, many to a process.

Each line of the standard input is a job, split as a shell would split it:

    compile SOURCE OUTPUT OPTION...
    assemble INPUT OUTPUT
    disassemble INPUT OUTPUT
    print INPUT OUTPUT
    validate INPUT

`dxc_driver.c` says what they do. DXC_DRIVER holds the command that starts it, and `use_dxc` of `.ci/microsoft.sh`
sets that. Each job that fails is printed with its message, and the exit status is then 1.
"""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

CRASHED = "Microsoft's library crashed or hung"
NO_MESSAGE = "failed without a message"
JOBS_PER_PROCESS = 250

Job = Sequence[str | os.PathLike[str]]


class Answer(NamedTuple):
    """The message of a job that failed, or else the digest that `validate` gave."""

    error: str | None
    digest: bytes = b""


def run_in_order(jobs: Sequence[Job]) -> list[Answer]:
    """A crash costs only the job that caused it: a new process takes the rest."""
    answers: list[Answer] = []
    while len(answers) < len(jobs):
        lines = b"".join(b"\t".join(map(os.fsencode, job)) + b"\n" for job in jobs[len(answers) :])
        done = subprocess.run(shlex.split(os.environ["DXC_DRIVER"]), input=lines, capture_output=True, check=False)
        if not done.stdout.startswith(b"ready\n"):
            raise RuntimeError(f"the driver did not start: {done.stderr.decode(errors='replace')}")
        for line in done.stdout.decode(errors="replace").split("\n")[1:-1]:
            status, _, detail = line.partition(" ")
            if status not in ("ok", "error"):
                break
            answers.append(Answer(None, bytes.fromhex(detail)) if status == "ok" else Answer(detail or NO_MESSAGE))
        if len(answers) < len(jobs):
            answers.append(Answer(CRASHED))
    return answers


def run(jobs: Iterable[Job]) -> list[Answer]:
    """The answer to each job. DXC_JOBS limits the processes that run at once."""
    if "DXC_DRIVER" not in os.environ:
        sys.exit("DXC_DRIVER is not set: run `. .ci/microsoft.sh && use_dxc` first")
    waiting = list(jobs)
    groups = [waiting[start : start + JOBS_PER_PROCESS] for start in range(0, len(waiting), JOBS_PER_PROCESS)]
    with ThreadPoolExecutor(int(os.environ.get("DXC_JOBS", len(os.sched_getaffinity(0))))) as pool:
        return [answer for answers in pool.map(run_in_order, groups) for answer in answers]


def validate_all(shaders: Iterable[os.PathLike[str]]) -> list[Answer]:
    return run(("validate", shader) for shader in shaders)


def main() -> int:
    jobs = [shlex.split(line) for line in sys.stdin if line.strip()]
    failures = [(job, answer.error) for job, answer in zip(jobs, run(jobs), strict=True) if answer.error]
    for job, error in failures:
        print(f"{shlex.join(job)}: {error}", file=sys.stderr)
    return 1 if failures or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
