#!/usr/bin/env python3
"""Checks permutations of uber-shaders from outside: their own sets, random ones and extreme ones.

The judge must find no difference from the open shader with those values in its buffer, and Microsoft's validator must
accept each and give it the same digest. They are left in OUT. `use_dxc` of .ci/microsoft.sh must have run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import microsoft
import uber


def specialize(shaderkiln: Path, shader: uber.Uber, sets: dict[str, uber.Values], out: Path) -> None:
    """Extreme values go as bits, which suit a signed field too, and which JSON can spell when they are a NaN."""
    spelled = {
        name: {field: value if abs(value) < 2**31 else hex(uber.bits(value)) for field, value in values.items()}
        for name, values in sets.items()
    }
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(spelled, file)
        file.flush()
        subprocess.run([shaderkiln, "specialize", shader.shader, "--sets", file.name, "-o", out, "-q"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("judge", type=Path)
    parser.add_argument("folder", type=Path, help="see uber.py")
    parser.add_argument("out", type=Path)
    parser.add_argument("--random", type=int, default=1000, help="random sets, over all shaders")
    parser.add_argument("--runs", default="10", help="the judge's runs for each permutation")
    options = parser.parse_args()

    shaders, outputs, faults, unfinished = uber.find(options.folder), [], [], 0
    for shader in shaders:
        extreme = shader.extreme_sets()
        sets = shader.sets | shader.random_sets(options.random // len(shaders)) | extreme
        specialize(options.shaderkiln, shader, sets, options.out)
        for name, values in sets.items():
            outputs.append(shader.output(options.out, name))
            command = [options.judge, "same", shader.shader, outputs[-1], "--runs", options.runs]
            done = subprocess.run(command + uber.judge_fix(values), capture_output=True, text=True, check=False)
            is_whole = "1 same" in done.stdout
            if done.returncode != 0 or not (is_whole or name in extreme):
                faults.append(f"{outputs[-1]}: {done.stdout}{done.stderr}")
            unfinished += not is_whole
    for output, answer in zip(outputs, microsoft.validate_all(outputs), strict=True):
        if answer.error or answer.digest != output.read_bytes()[4:20]:
            faults.append(f"{output}: {answer.error or 'the validator gives another digest'}")
    print(*faults, sep="\n")
    print(f"{len(outputs)} permutations, {len(faults)} faults; the judge could not run {unfinished} to their end")
    sys.exit(bool(faults) or not outputs)


if __name__ == "__main__":
    main()
