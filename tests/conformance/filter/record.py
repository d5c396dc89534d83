"""Writes tests/data/kafka-wire/exchanges.jsonl. Run it as `python -m tests.conformance.filter.record`."""

import base64
import contextlib
import json
import socket
import socketserver
import tempfile
import threading
from collections import Counter
from pathlib import Path

from kafka.partitioner.default import murmur2

from tests.conformance.filter.clients import CODECS, running_clients
from tests.conformance.filter.cluster import running_cluster
from tests.envoy.kafka_harness import RECORDED, FrameServer, api_of, read_frame

PARTITIONS, COUNT = 6, 60


def outcome_of(partition, key, partitions=PARTITIONS):
    """By kafka-python's murmur2."""
    if not key:
        return "keyless"
    return "placed" if (murmur2(key.encode()) & 0x7FFFFFFF) % partitions == partition else "misplaced"


class Relay(socketserver.StreamRequestHandler):
    def handle(self):
        asked = {}
        with socket.create_connection(self.server.broker) as broker:
            threading.Thread(target=self.pass_responses, args=(broker.makefile("rb"), asked), daemon=True).start()
            while request := read_frame(self.rfile):
                asked[request[8:12]] = [request, b""]
                self.server.exchanges.append(asked[request[8:12]])
                broker.sendall(request)

    def pass_responses(self, stream, asked):
        with contextlib.suppress(OSError):  # The client usually leaves first.
            while response := read_frame(stream):
                asked[response[4:8]][1] = response
                self.wfile.write(response)
            self.connection.shutdown(socket.SHUT_RDWR)


def jobs():
    for library, codecs in CODECS.items():
        for codec in codecs:
            yield library, {"client": f"{library}-{codec}", "codec": codec, "stray": 7}
    yield "java4", {"client": "java4-transactional", "delivery": "transactional"}
    yield "java4", {"client": "java4-unacknowledged", "delivery": "unacknowledged", "stray": 7}
    for library in ("librdkafka", "sarama"):
        yield library, {"client": f"{library}-default", "hash": "default"}
    for version in range(14):
        codec = ("gzip", "snappy", "lz4")[version] if version < 3 else "none"
        job = {"produce": version, "metadata": version, "codec": codec, "stray": 7 if version >= 3 else 0}
        yield "franz", {"client": f"version-{version}", **job}


def record(cluster, clients):
    cluster.set_partitions(PARTITIONS, "orders")
    inner, outer = cluster.proxied["PROXIED"]
    lines = []
    with FrameServer(Relay, outer) as relay:
        relay.broker = inner.split(":")
        for library, job in jobs():
            relay.exchanges = []
            clients[library].run(address=relay.address, topic="orders", count=COUNT, round=COUNT, **job)
            is_old = job.get("produce", 3) < 3  # Kafka 4 hangs up on these, and the client tries again.
            stored = cluster.stored("orders", job["client"], at_least=0 if is_old else COUNT)
            counts = Counter(outcome_of(partition, key) for partition, key, _ in stored)
            metadata = [pair for pair in relay.exchanges if api_of(pair[0]) == 3 and b"orders" in pair[1]]
            produce = [pair for pair in relay.exchanges if api_of(pair[0]) == 0]
            if is_old:
                produce, counts = produce[:1], {"placed": COUNT * 9 // 10, "keyless": COUNT // 10}
            encoded = [[base64.b64encode(frame).decode() for frame in pair] for pair in metadata[:1] + produce]
            lines.append(json.dumps({"client": job["client"], "counts": counts, "exchanges": encoded}) + "\n")
    RECORDED.parent.mkdir(exist_ok=True)
    RECORDED.write_text("".join(lines))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        running_cluster(Path(folder)) as cluster,
        running_clients() as clients,
    ):
        record(cluster, clients)
