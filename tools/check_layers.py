#!/usr/bin/env python3
"""Refuses an include or import that tools/layers.txt does not allow.

It takes the root of a checkout, and prints one line for each fault.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PRODUCT = ("base", "proto", "sim", "server", "clients")
SOURCES = (".h", ".cpp", ".ts")
BUILT = {"dist", "node_modules"}
USE = re.compile(
    r'^\s*#include [<"]([^>"]+)|(?:from|import) "(\.[^"]+)"', re.MULTILINE
)
# Headers that the build writes or that users see, and the layer of each.
ELSEWHERE = {
    r"hordewire/.*\.pb\.h|google/protobuf/.*": "proto/hordewire",
    r"hordewire/hordewire\.h": "clients/c/include/hordewire",
    r"hordewire/\w+\.h": "clients/cpp/include/hordewire",
}
OUTSIDE_WORLD = re.compile(
    r"base/(file|time|program)\.h|(spdlog|boost/asio)\b.*|chrono|fstream"
)


def read_layers(text: str) -> dict[str, set[str]]:
    """Returns, for each layer, all the others that it may use."""
    below: dict[str, set[str]] = {}
    for line in text.splitlines():
        stack = line.partition("#")[0].split()
        for height, layer in enumerate(stack):
            below.setdefault(layer, set()).update(stack[:height])
    for layer in graphlib.TopologicalSorter(below).static_order():
        below[layer].update(*(below[lower] for lower in list(below[layer])))
    return below


def layer_of(header: str) -> str | None:
    """Returns None for a header of the system or of a library."""
    for pattern, layer in ELSEWHERE.items():
        if re.fullmatch(pattern, header):
            return layer
    is_ours = header.partition("/")[0] in (*PRODUCT, "tests", "tools")
    return os.path.dirname(header) if is_ours else None


def find_faults(root: Path) -> Iterator[str]:
    allowed = read_layers((root / "tools/layers.txt").read_text())
    files = sorted(
        path.relative_to(root)
        for top in PRODUCT
        for path in (root / top).rglob("*")
        if path.suffix in SOURCES and BUILT.isdisjoint(path.parts)
    )
    for file in files:
        layer = file.parent.as_posix()
        if layer not in allowed:
            yield f"{file}: its folder is not in tools/layers.txt"
            continue
        if any(other.startswith(layer + "/") for other in allowed):
            yield f"{file}: its folder holds other layers, so move it to one"
        is_sealed = re.match(r"sim/(?!import/)", layer)
        text = (root / file).read_text()
        for use in USE.finditer(text):
            name = use[1] or os.path.normpath(file.parent / use[2])
            line = text.count("\n", 0, use.end()) + 1
            if layer_of(name) not in (None, layer, *allowed[layer]):
                yield f"{file}:{line}: {name} is not below {layer}"
            elif is_sealed and OUTSIDE_WORLD.fullmatch(name):
                yield f"{file}:{line}: {name} is no part of a simulation"


def main() -> int:
    try:
        faults = list(find_faults(Path(sys.argv[1])))
    except graphlib.CycleError as error:
        faults = ["tools/layers.txt has a cycle: " + " ".join(error.args[1])]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
