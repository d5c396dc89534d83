"""The command line of ./dev."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from devtool import build, lint, package, playground, suites
from devtool.host import CACHE, DevError

# These hand the rest of the command line to another program.
PASS_THROUGH = {"test": suites.test, "demo": suites.demo}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="./dev", description="Each command first installs and builds what it needs.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Callable[..., None], summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    run = command("run", playground.show, "open the playground")
    run.add_argument("--port", type=int, help=f"default: {playground.USUAL_PORT}, or any free port")
    run.add_argument("--no-browser", action="store_true", help="only print the address")
    command("build", build.build_dist, "leave an install tree in build/dist")
    command("test", suites.test, "run the tests; with arguments, only pytest with those")
    command("sanitize", suites.sanitize, "run the core under ASan and UBSan, and the command's threads under TSan")
    check = command("lint", lint.lint, "run the formatters, linters and type checkers")
    check.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: the whole tree")
    check.add_argument("--fix", action="store_true", help="reformat files and apply safe fixes")
    command("bench", suites.bench, "run the benchmarks").add_argument("name", nargs="?", help="a file in bench/")
    conformance = command("conformance", suites.conformance, "test against real clients, brokers and hosts")
    conformance.add_argument("name", nargs="?", help="a folder in tests/conformance/")
    command("demo", suites.demo, "watch a topic split and merge behind Envoy; with kafka, a stray client being stopped")
    fuzz = command("fuzz", suites.fuzz, "run the fuzz targets")
    fuzz.add_argument("name", nargs="?", help="a file in tests/fuzz/")
    fuzz.add_argument("seconds", nargs="?", type=int, default=60, help="for each target (default: 60)")
    command("package", package.build_packages, "leave a tarball, a .deb, the site and OCI images in build/packages")
    return top


def main() -> None:
    os.environ["KEYROUTE_CACHE"] = str(CACHE)
    try:
        if len(sys.argv) > 1 and sys.argv[1] in PASS_THROUGH:
            PASS_THROUGH[sys.argv[1]](sys.argv[2:])
        else:
            arguments = vars(parser().parse_args(sys.argv[1:] or ["--help"]))
            arguments.pop("action")(**arguments)
    except DevError as error:
        sys.exit(f"dev: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
