#!/usr/bin/env python3
"""Checks shaders that shaderkiln converted from DXBC, with Microsoft's tools.

dxv must accept each one and give it the same digest. Its signatures must have
the registers of the original, and `dxa -dumpreflection` must show the names,
bindings and layouts of the original's RDEF part. The folder that holds both
tools is named by DXC_BIN. Exits with 1 on any fault.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compare_validation import DIGEST, tally, validate

# The forms of each signature, with the bytes of an entry.
SIGNATURES = [{b"ISG1": 32, b"ISGN": 24}, {b"OSG1": 32, b"OSG5": 28, b"OSGN": 24}, {b"PSG1": 32, b"PCSG": 24}]
# DXIL gives these no register, or another: sample index, primitive id of a primitive, and tessellation factors.
MOVABLE = {10, *range(11, 17)}
NO_REGISTER = 0xFFFFFFFF
STRUCT_CLASSES = (5, 6)


def parts(container: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from("<I", container, 28)
    places = (
        (at, *struct.unpack_from("<4sI", container, at)) for at in struct.unpack_from(f"<{count}I", container, 32)
    )
    return {tag: container[at + 8 : at + 8 + size] for at, tag, size in places}


def name_at(part: bytes, offset: int) -> str:
    return part[offset : part.index(0, offset)].decode()


def layout(shader: dict[bytes, bytes], forms: dict[bytes, int]) -> set[tuple[object, ...]]:
    """Each entry's stream, meaning, index, register and mask."""
    tag = next((tag for tag in forms if tag in shader), None)
    if tag is None:
        return set()
    part, size = shader[tag], forms[tag]
    count, start = struct.unpack_from("<II", part)
    entries: set[tuple[object, ...]] = set()
    for at in range(start, start + count * size, size):
        stream = struct.unpack_from("<I", part, at)[0] if size > 24 else 0
        name, index, value, _, register, mask = struct.unpack_from("<5IB", part, at + (4 if size > 24 else 0))
        if value not in MOVABLE and register != NO_REGISTER:
            entries.add((stream, name_at(part, name).upper(), index, register, mask))
    return entries


def type_facts(part: bytes, at: int) -> Iterator[str]:
    kind, _, rows, columns, elements, count, members = struct.unpack_from("<6HI", part, at)
    if kind not in STRUCT_CLASSES:
        yield f"Elements: {elements} Rows: {rows} Columns: {columns} Members: 0"
    for member in range(members, members + 12 * count, 12):
        _, member_type = struct.unpack_from("<2I", part, member)
        if struct.unpack_from("<H", part, member_type)[0] != 4:
            yield from type_facts(part, member_type)


def reflection_facts(part: bytes) -> Iterator[str]:
    """Patterns that the dump of the reflection must hold."""
    buffer_count, buffers, binding_count, bindings, minor, major = struct.unpack_from("<4I2B", part)
    binding_size, variable_size = 40 if (major, minor) >= (5, 1) else 32, 40 if major >= 5 else 24
    bound = set()
    for at in range(bindings, bindings + binding_count * binding_size, binding_size):
        name, _, _, _, _, register, _, _ = struct.unpack_from("<8I", part, at)
        space = struct.unpack_from("<I", part, at + 32)[0] if binding_size == 40 else 0
        bound.add(name_at(part, name))
        place = f"BindPoint: {register} Space: {space} "
        yield rf"Name: {re.escape(name_at(part, name))} Type: \w+ uID: \d+ BindCount: \d+ {place}"
    for at in range(buffers, buffers + buffer_count * 24, 24):
        name, count, variables, size, _, _ = struct.unpack_from("<6I", part, at)
        if name_at(part, name).removesuffix("[0]") not in bound and name_at(part, name) not in bound:
            continue
        yield rf"Name: {re.escape(name_at(part, name))}(\[0\])? Type: D3D_CT_\w+ Size: {size} "
        for variable in range(variables, variables + count * variable_size, variable_size):
            name, offset, size, _, of_type = struct.unpack_from("<5I", part, variable)
            yield rf"Name: {re.escape(name_at(part, name))} Size: {size} StartOffset: {offset} "
            yield from type_facts(part, of_type)


def compare(original: Path, converted: Path) -> tuple[str, str | None]:
    """Gives the kind of result, and the fault if there is one."""
    if not converted.exists():
        return "not converted", None
    old, new = parts(original.read_bytes()), converted.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        if complaint := validate(converted, Path(folder) / "signed"):
            return "faults", complaint
        if (Path(folder) / "signed").read_bytes()[DIGEST] != new[DIGEST]:
            return "faults", "the digest is not the one that dxv gives"
    for forms in SIGNATURES:
        if moved := layout(old, forms) ^ layout(parts(new), forms):
            return "faults", f"a signature differs in {moved}"
    if b"RDEF" not in old:
        return "accepted", None
    command = [str(Path(os.environ["DXC_BIN"]) / "dxa"), "-dumpreflection", str(converted)]
    dump = " ".join(subprocess.run(command, capture_output=True, text=True, check=False).stdout.split())
    if missing := next((fact for fact in reflection_facts(old[b"RDEF"]) if not re.search(fact, dump)), None):
        return "faults", f"reflection lacks {missing}"
    return "accepted with reflection", None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="a folder of .dxbc files")
    parser.add_argument("after", type=Path, help="the folder that opt --convert-dxbc made of it")
    arguments = parser.parse_args()

    inputs = sorted(arguments.before.rglob("*.dxbc"))
    outputs = ((arguments.after / path.relative_to(arguments.before)).with_suffix(".dxil") for path in inputs)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        totals = tally(inputs, pool.map(compare, inputs, outputs))
    return 1 if totals["faults"] or totals["not converted"] == len(inputs) else 0


if __name__ == "__main__":
    sys.exit(main())
