"""Builds a top module around calls.cpp. Verilator's warnings are errors, so each build is a lint."""

import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from collisions import spoil_collisions

from pqrig_core.paths import IMPLEMENTATIONS

FOLDERS = [*sorted((IMPLEMENTATIONS / "ntruprime").glob("fpga-*")), Path(__file__).parent]
DRIVER = Path(__file__).with_name("calls.cpp")
MACROS = ["-DNTRU_P=761", "-DNTRU_Q=4591", "-DNTRU_W=286"]


class Result(NamedTuple):
    words: list
    status: int
    cycles: int
    ended: int


def sources(top):
    """The files that a module reaches by name, packages first."""
    unreached = {path.stem: path for folder in FOLDERS for path in folder.glob("*.sv")}
    reached = [unreached.pop(top)]
    for path in reached:
        names = re.findall(r"\w+", re.sub(r"//.*", "", path.read_text()))
        reached += [unreached.pop(name) for name in names if name in unreached]
    return sorted(reached, key=lambda path: "endpackage" not in path.read_text())


def verilate(top, parameters, build):
    build.mkdir(exist_ok=True)
    copies = {build / path.name: path for path in sources(top)}
    for copy, path in copies.items():
        copy.write_text(spoil_collisions(path.read_text()))
    command = ["verilator", "-Wall", "--top-module", top, *MACROS]
    command += ["--cc", "--prefix", "Vtop", "--Mdir", build, "--x-assign", "unique"]
    command += [f"-G{key}={value}" for key, value in parameters.items()]
    command += [f"-I{folder}" for folder in FOLDERS]
    subprocess.run([*command, *copies], check=True)


@cache
def runtime(folder):
    """Compiler arguments for Verilator's library and its header, which are compiled once."""
    root = subprocess.check_output(["verilator", "--getenv", "VERILATOR_ROOT"], text=True).strip()
    compiler = ["c++", "-std=c++17", "-Og", "-w", f"-I{root}/include", f"-I{root}/include/vltstd"]
    header, library = folder / "all.h", folder / "library.o"
    header.write_text('#include "verilated.h"\n#include <random>\n')
    subprocess.run([*compiler, header, "-o", f"{header}.gch"], check=True)
    text = '#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'
    subprocess.run(
        [*compiler, "-O0", "-xc++", "-c", "-", "-o", library], input=text, text=True, check=True
    )
    return [*compiler, "-include", header, library, "-pthread"]


class Design:
    def __init__(self, folder, top, **parameters):
        build = folder / "-".join([top, *map(str, parameters.values())])
        verilate(top, parameters, build)
        ports = re.findall(r"VL_(?:IN|OUT)\d*\(&(\w+),(\d+),0\)", (build / "Vtop.h").read_text())
        self.bits = {name: int(high) + 1 for name, high in ports}
        masks = [f"-D{name.upper()}={2**bits - 1}ul" for name, bits in self.bits.items()]
        text = "".join(f'#include "{path}"\n' for path in [*sorted(build.glob("*.cpp")), DRIVER])
        self.program = build / "program"
        command = [*runtime(folder), *masks, f"-I{build}", "-xc++", "-", "-o", self.program]
        subprocess.run(command, input=text, text=True, check=True)

    def run(self, calls, stalls=0, random=(), signed=True, limit=5_000_000, seed=1):
        """`calls` are (op, in0, in1); `stalls` is a percentage."""
        numbers = [seed, stalls, limit, len(random), *random, len(calls)]
        for op, in0, in1 in calls:
            numbers += [op, len(in0), *in0, len(in1), *in1]
        text = " ".join(str(int(number) % 2**64) for number in numbers)
        done = subprocess.run([self.program], input=text, text=True, capture_output=True)
        assert done.returncode == 0, f"after {done.stdout.count(chr(10))} calls: {done.stderr}"
        sign = signed << self.bits["out_data"] - 1
        rows = [list(map(int, line.split())) for line in done.stdout.splitlines()]
        return [Result([(word ^ sign) - sign for word in row[3:]], *row[:3]) for row in rows]
