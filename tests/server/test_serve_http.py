"""The server's sockets: access, limits, start and stop. The rules themselves are tested in tests/core/hosts/admin."""

import contextlib
import signal
import socket
import time

import pytest

from tests.server.serve_harness import ADMIN_TOKEN, CLICKS, CLICKS_POLICY, FILTER_TOKEN, STATUS, TABLE, Serve

MIB = 1024 * 1024


def head(method, path, *headers):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {ADMIN_TOKEN}", *headers]
    return "".join(f"{line}\r\n" for line in lines).encode() + b"\r\n"


def exchange(server, request):
    """All that the server sends before it closes."""
    with server.connect() as connection, connection.makefile("rb") as answer:
        connection.sendall(request)
        return answer.read().decode()


def test_tokens_and_origins(server):
    split = f"{CLICKS}/split/0"
    assert server.call("GET", TABLE, token=None).status == 200
    assert server.call("POST", split, token=None).status == 401
    assert server.call("POST", split, token=ADMIN_TOKEN + "x").status == 401
    assert server.call("POST", split, token=FILTER_TOKEN).status == 403
    assert server.call("GET", TABLE, token=None, headers={"Host": "rebound.example"}).status == 403
    for method, path in (("GET", TABLE), ("POST", split), ("OPTIONS", split)):
        reply = server.call(method, path, headers={"Origin": "http://other.example"})
        assert reply.status == 403
        assert not any(name.lower().startswith("access-control") for name, _ in reply.headers)
    assert server.active_segments() == [0, 1]
    assert "token-for-tests" not in server.log() + str(server.get(STATUS))


def test_without_a_token_nothing_is_written(keyroute_path, routing):
    with Serve(keyroute_path, routing, tokens={}) as server:
        assert "read-only" in server.process.stdout.readline()
        assert server.active_segments() == [0, 1]
        refused = server.call("DELETE", CLICKS)
        assert (refused.status, "KEYROUTE_ADMIN_TOKEN" in refused.json()["reason"]) == (403, True)
    assert list(routing.parent.iterdir()) == [routing]


def test_the_table_has_an_etag(server):
    tag = dict(server.call("GET", TABLE).headers)["ETag"]
    assert server.call("GET", TABLE, headers={"If-None-Match": tag}).status == 304
    server.change("POST", f"{CLICKS}/split/0")
    assert server.call("GET", TABLE, headers={"If-None-Match": tag}).status == 200


def test_bodies_as_clients_send_them(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # What `curl -d` claims.
    assert server.call("POST", CLICKS_POLICY, " " * 9000 + '{"maxSegments":9}', headers=form).status == 204
    assert server.get(CLICKS_POLICY) == {"maxSegments": 9}
    server.change("POST", CLICKS_POLICY, iter([b'{"maxSeg', b'ments":8}']))
    assert server.get(CLICKS_POLICY) == {"maxSegments": 8}
    assert exchange(server, head("POST", f"{CLICKS}/split/0")).startswith("HTTP/1.1 204")


@pytest.mark.parametrize(
    ("request_bytes", "status", "reason"),
    [
        (head("POST", CLICKS_POLICY, f"Content-Length: {2**40}"), 413, "limit of 4 MiB"),
        (head("POST", CLICKS_POLICY, "Transfer-Encoding: chunked") + b"500000\r\n" + b" " * 5 * MIB, 413, "4 MiB"),
        (head("GET", TABLE, *["X: y"] * 10_000), 431, "limit of 32 KiB"),
        (head("GET", "/" + "a" * 10_000), 414, "URI Too Long"),
        (head("POST", CLICKS_POLICY, "Content-Length: 2", "Transfer-Encoding: chunked") + b"{}", 400, "either one"),
        (head("POST", CLICKS_POLICY, "Content-Length: -2") + b"{}", 400, "either one"),
        (head("POST", CLICKS_POLICY, "Content-Length: 100000") + b"[" * 100_000, 400, "body:1:"),
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400, "Bad Request"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_oversized_and_malformed_requests(server, request_bytes, status, reason):
    answer = exchange(server, request_bytes)
    assert answer.startswith(f"HTTP/1.1 {status}"), answer
    assert reason in answer.partition("\r\n\r\n")[2]
    assert server.get(CLICKS_POLICY) is None


def test_a_body_that_is_cut_short_changes_nothing(server):
    server.change("POST", CLICKS_POLICY, {"maxSegments": 9})
    for framing in ("Content-Length: 20", "Transfer-Encoding: chunked"):
        with server.connect() as connection:
            connection.sendall(head("POST", CLICKS_POLICY, framing))
            connection.shutdown(socket.SHUT_WR)
            assert connection.recv(12) == b"HTTP/1.1 400"
    assert server.get(CLICKS_POLICY) == {"maxSegments": 9}


def test_the_body_of_a_refused_request_is_not_a_second_request(server):
    inner = head("DELETE", CLICKS)
    answer = exchange(server, head("POST", "/nowhere", f"Content-Length: {len(inner)}") + inner)
    assert answer.count("HTTP/1.1") == 1
    assert server.get(CLICKS)


@pytest.mark.threads
def test_slow_clients_hold_up_nobody_and_are_cut_off(server):
    with contextlib.ExitStack() as stack:
        slow = [stack.enter_context(server.connect()) for _ in range(50)]
        for connection in slow:
            connection.sendall(b"GET / HTTP/1.1\r\nX: ")
        assert server.call("GET", TABLE).status == 200
        dripping = slow[0]
        dripping.settimeout(0.2)
        answer = b""
        deadline = time.monotonic() + 30
        while not answer and time.monotonic() < deadline:
            dripping.sendall(b"y")
            with contextlib.suppress(TimeoutError):
                answer = dripping.recv(12)
        assert answer == b"HTTP/1.1 408"


@pytest.mark.threads
def test_ctrl_c_does_not_wait_for_a_client(server):
    with server.connect() as stalled:
        stalled.sendall(head("POST", CLICKS_POLICY, "Content-Length: 20"))
        server.get(STATUS)
        assert server.stop(signal.SIGINT) == 0
        assert stalled.recv(12) != b"HTTP/1.1 408"


def test_failures_to_start_name_the_cause(keyroute, server, routing, tmp_path):
    assert "Address already in use" in keyroute("serve", routing, "--port", server.port, status=2).stderr
    assert "--interval" in keyroute("serve", routing, "--port", 0, "--interval", "soon", status=2).stderr
    assert "pipe" in keyroute("serve", "-", "--port", 0, status=2).stderr
    assert "No such file" in keyroute("serve", tmp_path / "none.json", "--port", 0, status=2).stderr
    (tmp_path / "routing.state.json").write_text("{")
    assert "routing.state.json:1:" in keyroute("serve", routing, "--port", 0, status=2).stderr
