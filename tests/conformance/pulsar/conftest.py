# needs: java maven libcurl
"""Pulsar's own broker, classes and clients beside keyroute."""

import subprocess

import pytest

from tests.conformance.pulsar.standalone import HERE, JVM, broker_classpath, running_pulsar


@pytest.fixture(scope="module")
def pulsar(tmp_path_factory):
    with running_pulsar(tmp_path_factory.mktemp("pulsar")) as running:
        yield running


@pytest.fixture(scope="module")
def clients(pulsar, tmp_path_factory):
    """Gives a command to Clients.java, and returns the words of its reply."""
    log = tmp_path_factory.mktemp("clients") / "clients.log"
    command = [*JVM, "-cp", broker_classpath(), HERE / "Clients.java", f"pulsar://{pulsar.service_address}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, **pipes) as process:

        def ask(*words):
            print(*words, file=process.stdin, flush=True)
            reply = next((line for line in process.stdout if line.startswith("=")), None)
            assert reply, f"the clients stopped:\n{log.read_text()[-4000:]}"
            return reply.split()[1:]

        try:
            yield ask
        finally:
            process.kill()
