"""clang-tidy over the unity units, which parses each library header once a unit instead of once a file."""

import hashlib
import json
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from devtool import build
from devtool.host import BUILD, CACHE, JOBS, ROOT, DevError, output, say

# An empty file for each unit that passed, named by a hash of all that clang-tidy read.
PASSED = CACHE / "clang-tidy-passed"


@dataclass(frozen=True)
class Unit:
    file: Path
    sources: frozenset[Path]
    compiler: str
    flags: list[str]


def read_units(preset: str) -> list[Unit]:
    build.configure(preset)
    units = []
    for entry in json.loads((BUILD / preset / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        if file.parent.name != "Unity" and not is_ours(file):
            continue
        included = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        compiler, *words = shlex.split(entry["command"])
        flags = [word for word in words[: words.index("-o")] if not word.startswith("-W")]
        units.append(Unit(file, frozenset(map(Path, included)), compiler, flags))
    return units


def is_ours(file: Path) -> bool:
    return file.is_relative_to(ROOT) and not file.is_relative_to(BUILD) and not file.is_relative_to(CACHE)


def clang_flags(unit: Unit) -> list[str]:
    if not unit.compiler.endswith("em++"):
        return unit.flags
    words = shlex.split(output(unit.compiler, "--cflags") or "")
    sysroot = next(word for word in words if word.startswith("--sysroot="))
    flags = (flag for flag in unit.flags if not re.match("-s[A-Z]", flag))  # Emscripten's own settings.
    compat = ("-Xclang", "-iwithsysroot/include/compat")
    return [
        "--target=wasm32-unknown-emscripten",
        sysroot,
        *compat,
        *flags,
    ]


def fingerprint(unit: Unit, settings: str) -> str | None:
    rule = output(unit.compiler, *unit.flags, "-MM", unit.file)
    if rule is None:
        return None
    digest = hashlib.sha256((settings + " ".join(unit.flags)).replace(str(ROOT), "").encode())
    for path in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(path).read_bytes().replace(bytes(ROOT), b""))
    return digest.hexdigest()


def check_unit(unit: Unit, shown: str) -> list[str]:
    """The unit's diagnostics, each with its notes."""
    config = ROOT / ".clang-tidy"
    key = fingerprint(unit, shown + config.read_text())
    if key and (PASSED / key).exists():
        return []
    options = ["--quiet", f"--config-file={config}", f"--header-filter={shown}"]
    command = ["clang-tidy", *options, str(unit.file), "--", *clang_flags(unit), "-w"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        if key:
            (PASSED / key).touch()
        return []
    text = (done.stdout or done.stderr).replace(f"{ROOT}/", "")
    return [part for part in re.split(r"^(?=\S+ error: )", text, flags=re.MULTILINE) if part] or [f"{unit.file}\n"]


def check(files: list[Path], whole_tree: bool) -> None:
    native = read_units("release")
    units = [unit for unit in native if not unit.sources.isdisjoint(files)]
    browser_only = {file for file in files if file.suffix == ".cpp"}.difference(*(unit.sources for unit in native))
    if browser_only:
        units += [unit for unit in read_units("wasm") if not unit.sources.isdisjoint(browser_only)]
    # One folder can be in two targets.
    units = sorted({unit.sources: unit for unit in units}.values(), key=lambda unit: -len(unit.sources))

    names = (re.escape(str(file.relative_to(ROOT))) for file in files)
    shown = ".*" if whole_tree else f"/({'|'.join(names)})$"
    say(f"Checking {len(units)} units")
    PASSED.mkdir(parents=True, exist_ok=True)
    reported: set[str] = set()
    with ThreadPoolExecutor(JOBS) as pool:
        for diagnostics in pool.map(lambda unit: check_unit(unit, shown), units):
            print(*(each for each in diagnostics if each not in reported), sep="", end="", flush=True)
            reported.update(diagnostics)
    if reported:
        raise DevError(f"clang-tidy found {len(reported)} problems")
