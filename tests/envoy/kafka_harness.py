"""The Kafka filter in a real Envoy, and what real clients and a real broker once said to each other."""

import base64
import contextlib
import itertools
import json
import re
import socket
import socketserver
import struct
import threading
from collections import Counter
from pathlib import Path

from tests.envoy.envoy_harness import LOOPBACK, wait_until

RECORDED = Path(__file__).parents[1] / "data/kafka-wire/exchanges.jsonl"


def recorded_jobs():
    """By client id. Each has its `counts`, and `exchanges` as pairs of a request and its response."""
    jobs = [json.loads(line) for line in RECORDED.read_text().splitlines()]
    for job in jobs:
        job["exchanges"] = [tuple(map(base64.b64decode, pair)) for pair in job["exchanges"]]
    return {job["client"]: job for job in jobs}


def read_frame(stream):
    """Empty at the end."""
    length = stream.read(4)
    return length and length + stream.read(int.from_bytes(length, "big"))


def api_of(request):
    return struct.unpack_from(">h", request, 4)[0]


class FrameServer(socketserver.ThreadingTCPServer):
    """Serves from a thread of its own until the `with` block ends."""

    daemon_threads = True

    def __init__(self, handler, port=0):
        super().__init__((LOOPBACK, port), handler)
        self.address = f"{LOOPBACK}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Envoy resets connections when it stops."""


@contextlib.contextmanager
def connected(envoy, listener):
    """The client's and the broker's end of one connection through Envoy."""
    with socket.create_connection((LOOPBACK, envoy.port), timeout=30) as client, listener.accept()[0] as broker:
        for end in (client, broker):
            end.settimeout(30)
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield client, broker


def receive(end, size):
    data = b""
    while len(data) < size:
        more = end.recv(size - len(data))
        assert more, "the connection was closed"
        data += more
    return data


def pass_in_pieces(source, sink, data, sizes):
    """Each piece must arrive, unchanged, before the next is sent. So Envoy sees just these chunks, and holds none."""
    while data:
        size = next(sizes)
        piece, data = data[:size], data[size:]
        source.sendall(piece)
        assert receive(sink, len(piece)) == piece


def replay(envoy, listener, exchanges, sizes=(1 << 16,)):
    sizes = itertools.cycle(sizes)
    with connected(envoy, listener) as (client, broker):
        pass_in_pieces(client, broker, b"".join(request for request, _ in exchanges), sizes)
        pass_in_pieces(broker, client, b"".join(response for _, response in exchanges), sizes)


def metrics(envoy, name):
    """The labels and the value of each series, as Prometheus gets them."""
    text = envoy.admin("/stats/prometheus?filter=wasmcustom").content.decode()
    found = re.findall(rf"^keyroute_kafka_{name}{{(.*)}} (\d+)$", text, re.MULTILINE)
    return [(dict(re.findall(r'(\w+)="([^"]*)"', labels)), int(value)) for labels, value in found]


def outcomes(envoy, **wanted):
    """Records by outcome, of the series with these labels."""
    counts = Counter()
    for labels, value in metrics(envoy, "records"):
        if wanted.items() <= labels.items():
            counts[labels["outcome"]] += value
    return counts


def settled_outcomes(envoy, total, **wanted):
    """Workers hand their counts over ten times a second."""
    with contextlib.suppress(TimeoutError):
        wait_until(lambda: outcomes(envoy, **wanted).total() >= total, "the counters", timeout=15)
    return outcomes(envoy, **wanted)


def unread(envoy):
    return Counter({labels["reason"]: value for labels, value in metrics(envoy, "unread")})
