#!/usr/bin/env python3
"""Asks Microsoft's validator about the cases that test `shaderkiln check`.

It must accept each shader in the folder as it stands and after the edits of each "keeps" line, and refuse it after
those of each "breaks" line. See `microsoft.py` for how the validator is found.
Exits with 1 if it disagrees on any.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from microsoft import CRASHED, NO_MESSAGE, validate_all


class Case(NamedTuple):
    name: str
    text: str
    is_valid: bool


def cases_of(path: Path) -> Iterator[Case]:
    header, shader = path.read_text().split("\n\n", 1)
    yield Case(str(path), shader, is_valid=True)
    for claim, edits in re.findall(r"^; (breaks \w+|keeps \w+): (.*)$", header, re.MULTILINE):
        edited = shader
        for edit in edits.split(" && "):
            old, new = edit.split(" => ")
            edited = edited.replace(old, new.replace(" | ", "\n"), 1)
        yield Case(f"{path}: {claim}: {edits}", edited, is_valid=claim.startswith("keeps"))


def main() -> int:
    cases = [case for path in sorted(Path(sys.argv[1]).glob("*.ll")) for case in cases_of(path)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{index}.ll" for index in range(len(cases))]
        for file, case in zip(files, cases, strict=True):
            file.write_text(case.text)
        answers = validate_all(files)
    disagreements = 0
    for case, (error, _) in zip(cases, answers, strict=True):
        # Some cases make the validator crash or throw. Any other error is the assembler's, and is not about the rule.
        is_refused = error is not None and (error in (CRASHED, NO_MESSAGE) or "Validation failed" in error)
        if error is not None if case.is_valid else not is_refused:
            disagreements += 1
            print(f"{case.name}: {error or 'accepted'}")
        elif "--verbose" in sys.argv:
            print(f"{case.name:.60}: {error or 'accepted':.200}")
    broken = sum(not case.is_valid for case in cases)
    print(f"{broken} broken cases, {len(cases) - broken} valid ones, {disagreements} disagreements")
    return 1 if disagreements or not broken else 0


if __name__ == "__main__":
    sys.exit(main())
