"""Fixtures for the end-to-end tests.

They test the install tree in build/dist. An environment variable points each at another build.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "build" / "dist"


def locate(variable, default):
    path = Path(os.environ.get(variable, default)).absolute()
    if not path.exists():
        pytest.fail(f"{path} does not exist: run ./dev test, or set {variable}", pytrace=False)
    return path


@pytest.fixture(scope="session")
def repo():
    return ROOT


@pytest.fixture(scope="session")
def keyroute_path():
    return locate("KEYROUTE_BIN", DIST / "bin/keyroute")


@pytest.fixture(scope="session")
def explorer_path():
    return locate("KEYROUTE_EXPLORER", DIST / "bin/keyroute-explorer")


@pytest.fixture(scope="session")
def filter_path():
    return locate("KEYROUTE_FILTER", DIST / "share/keyroute/keyroute-filter.wasm")


@pytest.fixture(scope="session")
def kafka_filter_path():
    return locate("KEYROUTE_KAFKA_FILTER", DIST / "share/keyroute/keyroute-kafka-filter.wasm")


@pytest.fixture(scope="session")
def web_path():
    return locate("KEYROUTE_WEB", DIST / "share/keyroute/web")


@pytest.fixture(scope="session")
def envoy_path():
    return locate("KEYROUTE_ENVOY", Path(sys.executable).with_name("envoy"))


@pytest.fixture(scope="session")
def keyroute(keyroute_path):
    """Runs the command from the repository root and returns the finished process, with its output as text.

    The exit status must be `status`; None accepts any. `stdin` is text or bytes, and `env` adds to the environment.
    """

    def run(*args, stdin=b"", status=0, cwd=ROOT, env=None, timeout=60):
        done = subprocess.run(
            [keyroute_path, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            check=False,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    return run
