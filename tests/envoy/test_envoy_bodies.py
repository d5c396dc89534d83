"""Routing by the request body, in a real Envoy. The formats' finer points are in tests/core/hosts/proxy."""

import base64
import json
import socket
import time

import h2.connection
import h2.events
import pytest

from tests.envoy.envoy_harness import LOOPBACK, Reply, wait_until

JSON_V2 = {"content-type": "application/vnd.kafka.json.v2+json"}
BINARY_V2 = {"content-type": "application/vnd.kafka.binary.v2+json"}
LIMIT = 1024 * 1024
# "NDI=" is the key 42, which the Java client puts on partition 4 of 12.
ONE_RECORD = b'{"records":[ {"key":"NDI=", "value":"eA=="} ]}'
ONE_RECORD_PLACED = b'{"records":[ {"partition":4,"key":"NDI=", "value":"eA=="} ]}'


@pytest.fixture(scope="module")
def envoy(edge, shop):
    with edge(shop(ingress="confluent")) as started:
        yield started


def send_http2(port, path, headers, chunks, trailers=None):
    connection = h2.connection.H2Connection()
    connection.initiate_connection()
    pseudo = {":method": "POST", ":scheme": "http", ":authority": "localhost", ":path": path}
    connection.send_headers(1, list({**pseudo, **headers}.items()))
    reply = Reply(0, [], b"")
    with socket.create_connection((LOOPBACK, port), timeout=30) as stream:
        for chunk in chunks:
            connection.send_data(1, chunk)
            stream.sendall(connection.data_to_send())
            time.sleep(0.02)
        if trailers:
            connection.send_headers(1, list(trailers.items()), end_stream=True)
        else:
            connection.end_stream(1)
        while True:
            stream.sendall(connection.data_to_send())
            received = stream.recv(65536)
            assert received, "Envoy closed the connection"
            for event in connection.receive_data(received):
                if isinstance(event, h2.events.ResponseReceived):
                    reply.status = int(dict(event.headers)[b":status"])
                elif isinstance(event, h2.events.DataReceived):
                    reply.content += event.data
                elif isinstance(event, h2.events.StreamEnded):
                    return reply


def test_the_partition_is_written_in_and_every_other_byte_kept(envoy):
    reply = envoy.send("/topics/orders", {**BINARY_V2, "x-keyroute-shard": "0", "x-message-key": "other"}, ONE_RECORD)
    assert reply.body == ONE_RECORD_PLACED
    assert reply.stamps["partition"] == "4"
    assert reply.upstream == int(reply.stamps["shard"])


def test_a_chunked_body_is_routed_whole(envoy):
    reply = envoy.send("/topics/orders", BINARY_V2, [bytes([byte]) for byte in ONE_RECORD])
    assert (reply.body, reply.stamps["partition"]) == (ONE_RECORD_PLACED, "4")


@pytest.mark.parametrize("trailers", [None, {"x-checksum": "1", "x-keyroute-shard": "0"}])
@pytest.mark.parametrize("length", [{}, {"content-length": str(len(ONE_RECORD))}])
def test_http2_with_and_without_trailers(envoy, trailers, length):
    chunks = [ONE_RECORD[:20], ONE_RECORD[20:]]
    reply = send_http2(envoy.port, "/topics/orders", {**BINARY_V2, **length}, chunks, trailers)
    assert (reply.body, reply.stamps["partition"]) == (ONE_RECORD_PLACED, "4")


def test_trailers_without_a_body_are_refused(envoy):
    assert send_http2(envoy.port, "/topics/orders", BINARY_V2, [], {"x-checksum": "1"}).refusal == (400, "invalid-body")


def test_a_whole_dump_in_one_batch_gets_the_real_producers_partitions(envoy, repo):
    dump = [json.loads(line) for line in (repo / "tests/data/dumps/orders.kcat.jsonl").read_text().splitlines()]
    records = [{"key": base64.b64encode(record["key"].encode()).decode(), "value": ""} for record in dump]
    reply = envoy.send("/topics/orders", BINARY_V2, json.dumps({"records": records}).encode())
    assert [record["partition"] for record in json.loads(reply.body)["records"]] == [r["partition"] for r in dump]
    assert reply.stamps == {"topic": "orders"}
    assert envoy.counter("mixed_batches") >= 1


def test_a_v3_stream(envoy, java_partition):
    body = b'{"key":{"type":"STRING","data":"a\\r\\nb"}}\n{"key":{"type":"JSON","data":{"id": 7}}}'
    reply = envoy.send("/v3/clusters/c1/topics/orders/records", {"content-type": "application/json"}, [body])
    partitions = [json.loads(line)["partition_id"] for line in reply.body.splitlines()]
    assert partitions == [java_partition(b"a\r\nb"), java_partition(b'{"id":7}')]


def test_a_key_that_cannot_be_known_is_left_to_the_ingress(envoy):
    reply = envoy.send("/topics/orders", {"content-type": "application/vnd.kafka.avro.v2+json"}, ONE_RECORD)
    assert (reply.body, reply.stamps) == (ONE_RECORD, {"topic": "orders"})


def test_other_requests_pass_without_forged_headers(envoy):
    reply = envoy.send("/consumers/billing", {"x-keyroute-shard": "3"}, b'{"name":"a"}')
    assert (reply.upstream, reply.stamps, reply.body) == (0, {}, b'{"name":"a"}')


def test_a_body_of_exactly_the_limit_passes(envoy):
    reply = envoy.send("/topics/orders", BINARY_V2, ONE_RECORD.ljust(LIMIT))
    assert reply.body.rstrip() == ONE_RECORD_PLACED


BAD_BODIES = {
    "declared-too-large": (ONE_RECORD.ljust(LIMIT + 1), (413, "body-too-large")),
    "grows-too-large": ([b" " * 65536] * 17, (413, "body-too-large")),
    "deep": (b'{"records":[{"value":' + b"[" * 500_000, (400, "invalid-body")),
    "too-many-records": (b'{"records":[' + b"{}," * 300_000 + b"{}]}", (413, "too-many-records")),
    "cut-short": (ONE_RECORD[:-3], (400, "invalid-body")),
    "not-utf8": (b'{"records":[{"key":"\xff"}]}', (400, "invalid-body")),
    "utf16": (ONE_RECORD.decode().encode("utf-16"), (400, "invalid-body")),
    "empty": (b"", (400, "invalid-body")),
}


@pytest.mark.parametrize(("body", "refusal"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_is_refused_and_the_next_is_routed(envoy, body, refusal):
    assert envoy.send("/topics/orders", JSON_V2, body).refusal == refusal
    assert envoy.send("/topics/orders", BINARY_V2, ONE_RECORD).body == ONE_RECORD_PLACED


def test_a_line_break_in_a_topic_reaches_no_header(envoy):
    reply = envoy.send("/topics/orders%0D%0Ax-evil:%201", BINARY_V2, ONE_RECORD)
    assert reply.refusal == (404, "unknown-topic")
    assert "x-evil" not in dict(reply.headers)


def test_a_stream_that_never_ends_is_answered(edge, shop):
    with edge(shop(ingress="confluent", bodyTimeoutMs=300)) as envoy, envoy.client() as client:
        client.connection.putrequest("POST", "/v3/clusters/c1/topics/orders/records")
        client.connection.putheader("transfer-encoding", "chunked")
        client.connection.endheaders(b"2\r\n{}\r\n")
        response = client.connection.getresponse()
        assert (response.status, json.load(response)["error"]) == (408, "body-too-slow")


def test_the_largest_body_that_may_be_configured(edge, shop):
    limit = 16 * LIMIT
    body = b'{"records":[{"key":"NDI=","value":[' + b'"1234567890123",' * (limit // 16 - 4) + b"0]}]}"
    flood = b'{"records":[{"key":"NDI=","value":[' + b"0," * (limit // 2 - 32) + b"0]}]}"
    with edge(shop(ingress="redpanda", maxBodyBytes=limit)) as envoy:
        assert envoy.send("/topics/orders", BINARY_V2, flood).refusal == (413, "too-many-values")
        assert envoy.send("/topics/orders", BINARY_V2, body).stamps["partition"] == "4"


def test_path_query_pointer_and_cloudevents(edge, shop):
    sources = {
        "topic": {"path": "/events/{topic}"},
        "key": [{"query": "key"}, {"cloudEvent": "partitionkey"}, {"json": "/customer/id"}],
    }
    requests = [
        ("/events/orders?key=%342", {}, b"not JSON"),
        ("/events/orders", {"ce-partitionkey": '"4%32"'}, b"not JSON"),
        ("/events/orders", {"content-type": "application/cloudevents+json"}, b'{"partitionkey":"42"}'),
        ("/events/orders", {"content-type": "application/cloudevents-batch+json"}, b'[{"partitionkey":"42"}]'),
        ("/events/orders", {}, b'{"customer": {"id": 42}}'),
    ]
    with edge(shop(**sources)) as envoy:
        for path, headers, body in requests:
            reply = envoy.send(path, headers, body)
            assert (reply.stamps["partition"], reply.body) == ("4", body)


def test_iggy_hashes_for_itself(edge, shop):
    body = b'{"partitioning":{"kind":"messages_key","value":"aGVsbG8="},"messages":[{"payload":"aGk="}]}'
    with edge(shop({"name": "carts", "id": 9, "partitions": 7, "partitioner": "iggy"}, ingress="iggy")) as envoy:
        reply = envoy.send("/streams/5/topics/carts/messages", {"content-type": "application/json"}, body)
    xxh32_of_hello = 0xFB0077F9
    assert (reply.stamps["partition"], reply.body) == (str(xxh32_of_hello % 7), body)


def test_shadow_mode_changes_nothing_and_counts_what_would(edge, shop, repo):
    keys = [json.loads(line)["key"] for line in (repo / "tests/data/dumps/orders.kcat.jsonl").read_text().splitlines()]
    batch = json.dumps({"records": [{"key": base64.b64encode(key.encode()).decode()} for key in keys]}).encode()
    bodies = [[batch[:1000], batch[1000:]], b"not JSON", [b" " * 65536] * 50]
    with edge(shop(ingress="redpanda", mode="shadow", baseline="librdkafka-crc32")) as envoy:
        for body in bodies:
            reply = envoy.send("/topics/orders", {**BINARY_V2, "x-keyroute-shard": "3"}, body)
            assert (reply.upstream, reply.stamps) == (0, {})
            assert reply.body == (b"".join(body) if isinstance(body, list) else body)
        wait_until(lambda: sum(envoy.stats("wasmcustom.keyroute.messages").values()) == 5002, "the counters")
        assert envoy.counter("messages.outcome.shadow_differs.topic.orders") == 4605
        assert envoy.counter("messages.outcome.shadow_refused.topic._none") == 2
