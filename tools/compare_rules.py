#!/usr/bin/env python3
"""Asks Microsoft's validator about the cases that test `shaderkiln check`.

It must accept each shader in the folder as it stands, and refuse it after each
of the edits that its "breaks" lines give. The folder that holds dxv is named by
DXC_BIN. Exits with 1 if it disagrees on any.
"""

import re
import sys
import tempfile
from pathlib import Path

from compare_validation import CRASHED, validate


def complaint_about(text: str) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder) / "case.ll"
        shader.write_text(text)
        return validate(shader)


def main() -> int:
    cases = disagreements = 0
    for path in sorted(Path(sys.argv[1]).glob("*.ll")):
        header, shader = path.read_text().split("\n\n", 1)
        if complaint := complaint_about(shader):
            disagreements += 1
            print(f"{path}: {complaint}")
        for rule, edits in re.findall(r"^; breaks (\w+): (.*)$", header, re.MULTILINE):
            broken = shader
            for edit in edits.split(" && "):
                old, new = edit.split(" => ")
                broken = broken.replace(old, new.replace(" | ", "\n"), 1)
            complaint = complaint_about(broken)
            cases += 1
            # Any other complaint is the assembler's, and says nothing about the rule.
            if not complaint or not (complaint == CRASHED or "Validation failed" in complaint):
                disagreements += 1
                print(f"{path}: {rule}: {edits}: {complaint or 'accepted'}")
    print(f"{cases} broken cases, {disagreements} disagreements")
    return 1 if disagreements or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
