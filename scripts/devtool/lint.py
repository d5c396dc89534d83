"""./dev lint: the formatter, linter and type checker of each language."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from devtool import build, installers, layers, tidy
from devtool.host import ROOT, VENV, DevError, output, run, run_all
from devtool.needs import need


@dataclass(frozen=True)
class Request:
    files: list[Path]
    fix: bool
    whole_tree: bool


def clang_format(request: Request) -> None:
    if request.fix:
        run("clang-format-19", "-i", *request.files)
    elif untidy := [file for file in request.files if output("clang-format-19", "-n", "--Werror", file) is None]:
        names = " ".join(str(file.relative_to(ROOT)) for file in untidy)
        raise DevError(f"not formatted (./dev lint --fix does it): {names}")


def include_order(request: Request) -> None:
    layers.check(request.files)


def clang_tidy(request: Request) -> None:
    tidy.check(request.files, request.whole_tree)


def ruff_check(request: Request) -> None:
    run(VENV / "bin/ruff", "check", "--quiet", *(["--fix"] if request.fix else []), *request.files)


def ruff_format(request: Request) -> None:
    run(VENV / "bin/ruff", "format", "--quiet", *([] if request.fix else ["--diff"]), *request.files)


def mypy(request: Request) -> None:
    if typed := [file for file in request.files if not file.is_relative_to(ROOT / "tests")]:
        run(VENV / "bin/mypy", "--no-error-summary", *typed)


def shellcheck(request: Request) -> None:
    run("shellcheck", *request.files)


def eslint(request: Request) -> None:
    installers.npm()
    run(ROOT / "node_modules/.bin/eslint", "--max-warnings=0", *(["--fix"] if request.fix else []), *request.files)


def tsc(request: Request) -> None:
    if any(file.is_relative_to(ROOT / "web") for file in request.files):
        installers.npm()
        run(ROOT / "node_modules/.bin/tsc", "--project", "jsconfig.json")


def gofmt(request: Request) -> None:
    if request.fix:
        run("gofmt", "-w", *request.files)
    elif (difference := output("gofmt", "-l", *request.files)) != "":
        raise DevError(f"gofmt would change {difference or 'a file that does not parse'}")


def go_vet(request: Request) -> None:
    for folder in sorted({file.parent for file in request.files}):
        run("go", "vet", ".", cwd=folder)


def checkstyle(request: Request) -> None:
    run("checkstyle", "-c", ROOT / "scripts/checkstyle.xml", *request.files, quiet=True)


@dataclass(frozen=True)
class Language:
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    checks: tuple[Callable[[Request], None], ...]


LANGUAGES = (
    Language((".py",), ("ruff", "pytest"), (ruff_check, ruff_format, mypy)),
    Language((".sh", ".bash"), ("shellcheck",), (shellcheck,)),
    Language((".js", ".mjs", ".cjs"), ("node",), (eslint, tsc)),
    Language((".go",), ("go",), (gofmt, go_vet)),
    Language((".java",), ("checkstyle",), (checkstyle,)),
    Language(
        (".cpp", ".hpp"),
        (*build.EVERYTHING, "librdkafka", "clang-format", "clang-tidy"),
        (clang_format, include_order, clang_tidy),
    ),
)


def suffix_of(file: Path) -> str:
    return ".sh" if file in (ROOT / "dev", ROOT / ".ci/run") else file.suffix


def files_under(paths: list[Path]) -> list[Path]:
    need("git")
    if absent := [str(path) for path in paths if not path.exists()]:
        raise DevError(f"no such file or folder: {', '.join(absent)}")
    listing = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *map(Path.resolve, paths))
    if listing is None:
        raise DevError("only the files of this git checkout can be linted")
    names = {
        name
        for name in listing.split("\0")
        if not name.startswith(("tests/data/", "tests/fuzz/seeds/", "tests/compat/0."))
    }
    return sorted(ROOT / name for name in names if (ROOT / name).is_file())


def lint(paths: list[Path], fix: bool) -> None:
    files = files_under(paths)
    steps = {}
    tools: list[str] = []
    for language in LANGUAGES:
        if matching := [file for file in files if suffix_of(file) in language.suffixes]:
            tools += language.tools
            for check in language.checks:
                steps[check.__name__.replace("_", " ")] = functools.partial(check, Request(matching, fix, not paths))
    need(*tools)
    run_all(steps)
