"""Keeps the includes in the order that docs/architecture.md describes."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

from devtool.host import ROOT, DevError

CORE = ROOT / "core/keyroute"
# Each may include from itself and from those before it.
ROOMS = ("base", "clients", "routing", "evidence", "autoscale", "changes", "hosts")
FRONT_ENDS = ("cli", "gui", "wasm")


def folder_of(path: str) -> str:
    """A folder and its detail/ count as one."""
    return str(Path(path).parent).removesuffix("/detail")


def check(files: list[Path]) -> None:
    problems = []
    uses: dict[str, set[str]] = defaultdict(set)
    for file in files:
        name, text = file.relative_to(ROOT), file.read_text()
        if (top := name.parts[0]) not in ("tests", "bench"):
            others = set(re.findall(r'#include "(\w+)/', text)).intersection(FRONT_ENDS) - {top}
            problems += [f"{name} includes from {other}/" for other in others]
        if not file.is_relative_to(CORE) or file.parent == CORE:
            continue
        folder = folder_of(str(file.relative_to(CORE)))
        if (room := folder.split("/")[0]) not in ROOMS:
            raise DevError(f"{name} is in none of the rooms: {', '.join(ROOMS)}")
        for header in re.findall(r"#include <keyroute/(.*)>", text):
            if header.split("/")[0] not in ROOMS[: ROOMS.index(room) + 1]:
                problems.append(f"{name} includes {header}, which is not in {room}/ or a room before it")
            uses[folder] |= {folder_of(header)} - {folder}
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        problems.append(f"these folders include each other: {' <- '.join(error.args[1])}")
    if problems:
        raise DevError("\n".join(problems))
