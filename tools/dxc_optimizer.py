#!/usr/bin/env python3
"""Runs DXC's optimizer over a folder in one process, which is its best case, and prints the CPU seconds.

    dxc_optimizer.py LIBDXCOMPILER INPUT OUTPUT [PASS...]

Only the loop over the files is timed, so neither Python's start nor the library's counts against DXC. It writes bare
bitcode: building and signing the containers would cost it more.
"""

import sys
import time
import uuid
from ctypes import CDLL, CFUNCTYPE, POINTER, byref, c_int32, c_size_t, c_void_p, c_wchar_p, cast, string_at
from pathlib import Path
from typing import Any

# The class and interface identifiers, and the methods' places in their tables, are those of dxcapi.h.
LIBRARY = ("6245d6af-66e0-48fd-80b4-4d271796748c", "e5204dc7-d18c-4c3c-bdfb-851673980fe7")
OPTIMIZER = ("ae2cd79f-cc22-453f-9b6b-b124e7a5204c", "25740e2e-9cba-401b-9119-4fb42f39f270")
RELEASE = (2, CFUNCTYPE(c_int32, c_void_p))
BUFFER_POINTER = (3, CFUNCTYPE(c_void_p, c_void_p))
BUFFER_SIZE = (4, CFUNCTYPE(c_size_t, c_void_p))
RUN_OPTIMIZER = (5, CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p, c_int32, c_void_p, c_void_p))
BLOB_FROM_PINNED = (6, CFUNCTYPE(c_int32, c_void_p, c_void_p, c_int32, c_int32, c_void_p))


def call(instance: c_void_p, method: tuple[int, Any], *arguments: object) -> int:
    place, signature = method
    return int(signature(cast(instance, POINTER(POINTER(c_void_p)))[0][place])(instance, *arguments))


def create(dxc: CDLL, identifiers: tuple[str, str]) -> c_void_p:
    instance = c_void_p()
    if dxc.DxcCreateInstance(*(uuid.UUID(text).bytes_le for text in identifiers), byref(instance)) != 0:
        sys.exit("DXC did not give an instance")
    return instance


def main() -> None:
    dxc, source, target = CDLL(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3])
    passes = (c_wchar_p * len(sys.argv[4:]))(*(f"-{name}" for name in sys.argv[4:]))
    library, optimizer = create(dxc, LIBRARY), create(dxc, OPTIMIZER)
    files = sorted(
        path for path in source.rglob("*") if path.is_file() and path.read_bytes().startswith((b"DXBC", b"BC"))
    )
    outputs = [target / f"{number}.bc" for number in range(len(files))]
    target.mkdir()

    start = time.process_time()
    for path, output in zip(files, outputs, strict=True):
        shader, blob, module = path.read_bytes(), c_void_p(), c_void_p()
        call(library, BLOB_FROM_PINNED, shader, len(shader), 0, byref(blob))
        if call(optimizer, RUN_OPTIMIZER, blob, passes, len(passes), byref(module), None) != 0:
            sys.exit(f"DXC refused {path}")
        output.write_bytes(string_at(call(module, BUFFER_POINTER), call(module, BUFFER_SIZE)))
        call(module, RELEASE)
        call(blob, RELEASE)
    print(time.process_time() - start)


if __name__ == "__main__":
    main()
