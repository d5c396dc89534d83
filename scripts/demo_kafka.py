# needs: envoy java maven kcat kafka-python
"""Runs a Kafka broker behind Envoy and the filter on loopback, and shows a stray client being named, then refused."""

import argparse
import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.conformance.filter.cluster import running_cluster
from tests.envoy.envoy_harness import Envoy, wait_until
from tests.envoy.kafka_harness import outcomes, settled_outcomes
from tests.server.serve_harness import STATUS, Serve

RECORDS = 300
MEND = "partitioner=murmur2_random"


def show(text: str) -> None:
    print(textwrap.fill(text, 110, initial_indent="  ", subsequent_indent="    "))


def produce(envoy: Envoy, client: str, *settings: str) -> None:
    before = outcomes(envoy, client=client)
    options = [word for setting in (f"client.id={client}", *settings) for word in ("-X", setting)]
    records = "".join(f"customer-{number}:order\n" for number in range(RECORDS))
    command = ["kcat", "-P", "-b", envoy.address, "-t", "orders", "-K", ":", *options]
    done = subprocess.run(command, input=records, text=True, capture_output=True, timeout=120, check=False)
    for line in done.stderr.splitlines()[:1]:
        show(f"{client} is told: {line.removeprefix('% ')}")
    counted = settled_outcomes(envoy, before.total() + RECORDS, client=client) - before
    show(f"{client}: {', '.join(f'{count} {outcome}' for outcome, count in sorted(counted.items()))}")


def play(envoy: Envoy, server: Any, routing: Path) -> None:
    print(f"\nTwo services send the same {RECORDS} keys. checkout hashes as Java does; billing is at its default.")
    produce(envoy, "checkout", MEND)
    produce(envoy, "billing")
    (stray,) = wait_until(lambda: server.get(STATUS)["kafka"]["strays"], "the server to hear of it")
    show(f"serve: {stray['message']}")

    section = {"topics": {"orders": {"mode": "enforce"}}}
    print(f'\nThe routing file gains "kafkaFilter": {json.dumps(section)}')
    updates = envoy.counter("table.updates")
    routing.write_text(json.dumps({"version": 1, "kafkaFilter": section}))
    wait_until(lambda: envoy.counter("table.updates") > updates, "the new table")
    produce(envoy, "checkout", MEND)
    produce(envoy, "billing")

    print(f"\nbilling sets {MEND}")
    produce(envoy, "billing", MEND)


def main() -> None:
    argparse.ArgumentParser(prog="./dev demo kafka", description=__doc__).parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    keyroute, wasm, envoy_path = (os.environ[f"KEYROUTE_{name}"] for name in ("BIN", "KAFKA_FILTER", "ENVOY"))
    tokens = {"KEYROUTE_FILTER_TOKEN": secrets.token_urlsafe()}
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keyroute-demo-")))
        print("Starting a Kafka broker, with the topic orders on 6 partitions")
        cluster = stack.enter_context(running_cluster(folder))
        cluster.set_partitions(6, "orders")
        routing = folder / "routing.json"
        routing.write_text('{"version": 1}')
        server = stack.enter_context(Serve(keyroute, routing, tokens=tokens))
        link = ("--server", server.address, "--poll-ms", 200, "--report-ms", 500)
        configuration = cluster.exported(keyroute, wasm, routing, *link)
        envoy = stack.enter_context(Envoy(envoy_path, configuration, workers=1, env=tokens))
        print(f"Envoy and the filter   {envoy.address}, with the routing file {routing.read_text()}")
        print(f"keyroute serve         http://{server.address}")
        play(envoy, server, routing)
    print("\nStopped Envoy, the server and the broker.")


if __name__ == "__main__":
    main()
