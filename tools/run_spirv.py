#!/usr/bin/env python3
"""Executes the test kernels' SPIR-V on OpenCL, and compares what they write.

Each module goes through llc twice or more: straight, and resumed from shaderkiln's output after each list of passes.
All runs start from the same seeded buffers, and must leave the same bytes. A kernel that writes nothing fails, since it
would show nothing. Needs llc-22 on the PATH, and an OpenCL device that takes SPIR-V and runs work groups in order.
"""

import argparse
import ctypes
import functools
import random
import signal
import struct
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

from compare_spirv import PASS, Failure, run

ITEMS = 64
SIDE = 16
SECONDS_PER_MODULE = 120


@dataclass
class Buffer:
    data: bytes


@dataclass
class Image(Buffer):
    """SIDE by SIDE pixels of four floats."""


@dataclass
class Local:
    size: int


@dataclass
class Launch:
    """A kernel with its arguments; bytes are passed by value. Without a name, it is called as its file is."""

    arguments: list[Buffer | Local | bytes]
    size: tuple[int, ...] = (ITEMS,)
    group: tuple[int, ...] = (16,)
    name: str = ""


def pack(form: str, *values: float) -> bytes:
    return struct.pack("<" + form, *values)


def launches(source: str) -> list[Launch]:
    """What to run for the source file of this name. The data is chosen to take each kernel down all of its paths."""
    rng = random.Random(source)

    def table(count: int, row: Callable[[int], bytes]) -> Buffer:
        return Buffer(b"".join(map(row, range(count))))

    def reals(count: int, form: str = "f") -> bytes:
        return pack(f"{count}{form}", *(rng.uniform(-2, 2) for _ in range(count)))

    def floats(count: int = 4096) -> Buffer:
        return Buffer(reals(count))

    def ints(low: int, high: int) -> Buffer:
        return table(1024, lambda _: pack("i", rng.randrange(low, high)))

    def noise() -> Buffer:
        return Buffer(rng.randbytes(16384))

    def zeros() -> Buffer:
        return Buffer(bytes(16384))

    def i32(*values: int) -> list[bytes]:
        return [pack("i", value) for value in values]

    def flat(*arguments: Buffer | Local | bytes) -> list[Launch]:
        return [Launch(list(arguments))]

    def square(*arguments: Buffer | Local | bytes, width: int = SIDE) -> list[Launch]:
        return [Launch(list(arguments), (width, SIDE), (min(width, SIDE), SIDE))]

    def tree_node(n: int) -> bytes:
        box = [rng.uniform(-3, -1) for _ in range(3)] + [rng.uniform(1, 3) for _ in range(3)]
        return pack("6f2i", *box, *((2 * n + 1, 2 * n + 2) if n < 15 else (-1, -1)))

    def sample(n: int) -> bytes:
        return pack("i", n % 4) + reals(2)

    def particle(n: int) -> bytes:
        return reals(4) + pack("HHI", n, 40, n)

    def vertex(_: int) -> bytes:
        return reals(3) + bytes(rng.randrange(8) for _ in range(4)) + reals(4)

    program = bytes([1, 3, 2, 4, 3, 7, 1, 254, 5, 9, 12, 7, 2, 4, 9, 0, 0])
    dt = pack("f", 0.125)
    makers: dict[str, Callable[[], list[Launch]]] = {
        "atomic_float": lambda: flat(floats(), ints(0, 8), floats(), zeros()),
        "bvh_walk": lambda: flat(table(31, tree_node), floats(), noise()),
        "bytecode_vm": lambda: flat(Buffer(program), ints(-9, 9), *i32(40)),
        "conv_weights": lambda: [it for edge in (0, 1) for it in square(noise(), noise(), *i32(SIDE, SIDE, edge))],
        "copy_widths": lambda: flat(noise(), noise(), *i32(256 * (ITEMS - 1) + 16 + 4 + 2 + 1)),
        "correlated_flags": lambda: [Launch([floats(), noise(), *i32(mode), dt]) for mode in (0, 2, 3)],
        "crc_table": lambda: flat(noise(), *i32(37), noise()),
        "dead_loops": lambda: flat(floats(), noise(), noise(), *i32(9)),
        "fft_radix4": lambda: flat(floats(), noise(), *i32(4)),
        "hash_block": lambda: flat(noise(), *i32(75), noise()),
        "hash_insert": lambda: flat(ints(1, 40), zeros(), *i32(15), zeros()),
        "histogram_bytes": lambda: flat(noise(), *i32(500), zeros()),
        "image_sobel": lambda: square(Image(reals(4 * SIDE * SIDE)), Image(bytes(16 * SIDE * SIDE))),
        "material_table": lambda: [
            Launch([table(ITEMS, sample), noise(), pack("f4x2iB7x", 1.5, 4, 2, debug)]) for debug in (0, 1)
        ],
        "matmul_tiled": lambda: square(floats(), floats(), noise(), *i32(2 * SIDE), width=2 * SIDE),
        "median_window": lambda: flat(noise(), noise(), *i32(ITEMS)),
        "merge_runs": lambda: flat(noise(), noise(), *i32(7)),
        "nbody_vec3": lambda: flat(table(ITEMS, lambda n: reals(9) + pack("i8x", n % 3)), zeros(), *i32(ITEMS), dt),
        "packet_parse": lambda: flat(noise(), table(ITEMS, lambda n: pack("i", 12 * n)), noise()),
        "particle_pool": lambda: [
            Launch([noise()], name="particle_spawn"),
            Launch([Buffer(bytes(16) + table(ITEMS, particle).data), Local(256), dt], name="particle_step"),
        ],
        "quant_dot": lambda: flat(table(256, lambda _: reals(1, "e") + rng.randbytes(16)), floats(), noise(), *i32(3)),
        "queue_generic": lambda: flat(ints(0, 2000), Buffer(pack("2i256x", 0, 20)), Buffer(pack("i", -1))),
        "ray_spheres": lambda: flat(floats(), floats(), *i32(6), noise()),
        "reduce_pingpong": lambda: flat(ints(-99, 99), noise()),
        "saxpy_cast": lambda: flat(floats(), floats(), dt, *i32(4 * 50 + 3)),
        "skin_vertices": lambda: flat(table(ITEMS, vertex), floats(), zeros()),
        "spmv_double": lambda: flat(
            table(5, lambda n: pack("i", 37 * n)),
            ints(0, 256),
            *(Buffer(reals(256, "d")) for _ in range(2)),
            noise(),
            Local(128),
        ),
        "stencil_negative": lambda: square(floats(), noise(), *i32(80, SIDE, SIDE)),
        "transpose_local": lambda: square(floats(), noise(), *i32(4, SIDE), width=4),
        "wide_vectors": lambda: flat(noise(), noise(), *i32(5)),
    }
    return makers[source]()


class OpenCl:
    """A context and a queue on the first device. The process is short, so nothing is released."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libOpenCL.so.1")
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueueWithProperties", self.context, self.device, None)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise Failure(f"{name} gave {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise Failure(f"{name} gave {status.value}")
        return made

    def build(self, spirv: bytes) -> c_void_p:
        program = self.create("clCreateProgramWithIL", self.context, spirv, c_size_t(len(spirv)))
        self.call("clBuildProgram", program, 1, byref(self.device), b"", None, None)
        return program

    def share(self, buffer: Buffer) -> tuple[c_void_p, "ctypes.Array[ctypes.c_char]"]:
        """A memory object, and room for its content."""
        host, copy_host_pointer = ctypes.create_string_buffer(buffer.data, len(buffer.data)), c_uint64(1 << 5)
        if isinstance(buffer, Image):
            rgba_float, description = (c_uint * 2)(0x10B5, 0x10DE), (c_size_t * 9)(0x10F1, SIDE, SIDE)
            return self.create("clCreateImage", self.context, copy_host_pointer, rgba_float, description, host), host
        return self.create("clCreateBuffer", self.context, copy_host_pointer, c_size_t(len(host)), host), host

    def launch(self, program: c_void_p, name: str, launch: Launch) -> bytes:
        """Runs a kernel, and gives all of its buffers."""
        kernel, shared = self.create("clCreateKernel", program, name.encode()), []
        for index, argument in enumerate(launch.arguments):
            if isinstance(argument, Buffer):
                memory, host = self.share(argument)
                shared.append((argument, memory, host))
                self.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(memory)), byref(memory))
            elif isinstance(argument, Local):
                self.call("clSetKernelArg", kernel, index, c_size_t(argument.size), None)
            else:
                self.call("clSetKernelArg", kernel, index, c_size_t(len(argument)), argument)
        size, group = ((c_size_t * 3)(*sizes) for sizes in (launch.size, launch.group))
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, len(launch.size), None, size, group, 0, None, None)
        for buffer, memory, host in shared:
            if isinstance(buffer, Image):
                region = [(c_size_t * 3)(), (c_size_t * 3)(SIDE, SIDE, 1), c_size_t(0), c_size_t(0)]
                self.call("clEnqueueReadImage", self.queue, memory, 1, *region, host, 0, None, None)
            else:
                region = [c_size_t(0), c_size_t(len(host))]
                self.call("clEnqueueReadBuffer", self.queue, memory, 1, *region, host, 0, None, None)
        if all(host.raw == buffer.data for buffer, _, host in shared):
            raise Failure(f"{name} wrote nothing")
        return b"".join(host.raw for _, _, host in shared)


@functools.cache
def device() -> OpenCl:
    """One for each process: PoCL takes ten times as long over its first program as over later ones."""
    return OpenCl()


def execute(source: str, spirv: bytes) -> bytes:
    """What the kernels of a module leave in their buffers."""
    program = device().build(spirv)
    return b"".join(device().launch(program, launch.name or source, launch) for launch in launches(source))


def check(options: argparse.Namespace, module: Path) -> list[str]:
    """The faults of a module, which is named SOURCE.ANYTHING."""
    source, faults = module.name.split(".")[0], []
    # A kernel that never ends takes its process down, as one that crashes does.
    signal.alarm(SECONDS_PER_MODULE)
    with tempfile.TemporaryDirectory() as folder:
        before, ours, spirv = (Path(folder, name) for name in ("before.bc", "ours.bc", "module.spv"))

        def result_of(bitcode: Path, *llc_options: str) -> bytes:
            run("llc-22", "-O0", "-filetype=obj", *llc_options, bitcode, "-o", spirv)
            return execute(source, spirv.read_bytes())

        try:
            expected = result_of(module)
        except Failure as failure:
            return [f"straight: {failure}"]
        for route in options.after:
            try:
                run(options.shaderkiln, "opt", module, "-o", before, "--passes", route)
                run(options.shaderkiln, "opt", before, "-o", ours, "--passes", PASS)
                pairs = zip(expected, result_of(ours, "-start-after=emit-intrinsics"), strict=True)
                if differing := [at for at, (one, other) in enumerate(pairs) if one != other]:
                    raise Failure(f"{len(differing)} bytes differ, from byte {differing[0]} of all buffers")
            except Failure as failure:
                faults.append(f"after {route}: {failure}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("--after", action="append", required=True, help="a pass list to run first; repeatable")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    sound = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(functools.partial(check, options), options.modules)
        for module in options.modules:
            name = f"{module.parent.name}/{module.name}"
            try:
                faults = next(outcomes)
            except BrokenProcessPool:
                sys.exit(f"FAIL {name}, or one of the next few, crashes or never ends")
            sound += not faults
            for fault in faults:
                print(f"FAIL {name}, {fault}", flush=True)
    print(f"{sound} of {len(options.modules)} modules write the same on all {1 + len(options.after)} routes")
    return int(sound < len(options.modules))


if __name__ == "__main__":
    sys.exit(main())
