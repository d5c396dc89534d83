"""A broker's log segments as input, from a real broker and as they are found after trouble."""

import json
import shutil
from pathlib import Path

import pytest

from tests.segments import ABORT, COMMIT, TRANSACTIONAL, batch, framed, marker, metadata, old_message, record, write

DATA = Path(__file__).parents[1] / "data/broker-data"
FIRST = f"{0:020}.log"


@pytest.fixture
def analyze(keyroute):
    def run(*arguments):
        done = keyroute("analyze", "--json", *arguments)
        return {**json.loads(done.stdout), "said": done.stderr}

    return run


def tens(*offsets):
    """A batch of ten records at each offset."""
    return b"".join(batch(offset, [b"k%d" % (offset + n) for n in range(10)]) for offset in offsets)


@pytest.mark.parametrize(
    ("topic", "records", "keys", "split"),
    [
        ("payments", 2000, 299, 234),
        ("payments-gzip", 990, None, 134),
        ("payments-snappy", 990, None, 129),
        ("ledger-txn", 500, 186, 0),
        ("profiles-compacted", 455, 406, 49),
        ("carts-grown", 2000, 399, 231),
    ],
)
def test_a_real_brokers_folder_gives_what_its_producers_reported(analyze, topic, records, keys, split):
    report = analyze(DATA, "--topic", topic)
    assert (report["records"], report["split"]["keys"]) == (records, split)
    assert keys in (None, report["keys"])
    assert report["coverage"]["extent"] == "whole"


def test_aborted_records_and_markers_are_counted_apart(analyze):
    report = analyze(*DATA.glob("ledger-txn-*"))
    assert (report["verdict"], report["abortedRecords"], report["coverage"]["controlBatches"]) == (
        "one-producer",
        250,
        30,
    )


def test_each_transaction_has_the_fate_of_its_own_marker(analyze, tmp_path):
    def part(offset, producer, count):
        return batch(offset, [b"k"] * count, TRANSACTIONAL, producer)

    write(tmp_path / "t-0", part(0, 7, 1) + part(1, 8, 2) + marker(3, 8, COMMIT) + part(4, 7, 4) + part(8, 9, 8))
    write(tmp_path / "t-0", marker(16, 7, ABORT) + part(17, 7, 16) + marker(33, 7, COMMIT) + tens(34), base=16)
    report = analyze(tmp_path)
    assert (report["records"], report["abortedRecords"], report["coverage"]["openRecords"]) == (28, 5, 8)
    assert report["coverage"]["extent"] == "sample"


def test_replicas_count_once_and_fill_in_for_each_other(analyze, tmp_path):
    write(tmp_path / "a/t-0", tens(0, 10, 20)[:-5])
    write(tmp_path / "b/t-0", tens(10, 20), base=10)
    write(tmp_path / "b/t-0", tens(30), base=30)
    write(tmp_path / "c/t-0", tens(10, 20)[:-5], base=10)
    write(tmp_path / "b/t-1", tens(0))
    report = analyze(tmp_path, tmp_path / "a", tmp_path / "b/t-1" / FIRST)
    assert (report["records"], report["coverage"]["extent"]) == (50, "whole")


def test_a_topic_of_the_same_name_and_another_id_is_no_replica(analyze, tmp_path):
    for broker, offsets in (("a", [0]), ("b", [0, 10])):
        write(tmp_path / broker / "t-0", tens(*offsets))
        (tmp_path / broker / "t-0/partition.metadata").write_text(f"version: 0\ntopic_id: {broker * 22}\n")
    report = analyze(tmp_path)
    assert (report["records"], report["coverage"]["incomplete"]) == (10, True)
    assert "topic id differs" in report["said"]


def test_what_a_broker_leaves_around_is_not_read(analyze, tmp_path):
    write(tmp_path / "t-0", tens(0, 10))
    for suffix in (".log.deleted", ".log.cleaned", ".timeindex", ".txnindex", ".snapshot"):
        write(tmp_path / "t-0", tens(50), base=50, suffix=suffix)
    write(tmp_path / "t-0", bytes(64), suffix=".index")
    write(tmp_path / "t-0", tens(10), suffix=".log.swap")
    for folder in ("t-1.0a1b-delete", "t-0.0a1b-future", "t-2.0a1b-stray", "__consumer_offsets-0"):
        write(tmp_path / folder, tens(100))
    (tmp_path / "meta.properties").write_text("node.id=1\n")
    (tmp_path / "log-start-offset-checkpoint").write_text("0\n1\nt 0 3\n")
    for paths in ([tmp_path], list(tmp_path.iterdir()), list((tmp_path / "t-0").iterdir())):
        report = analyze(*paths)
        assert (report["records"], report["coverage"]["partitionsRead"]) == (17, [0])
        assert report["coverage"]["extent"] == "whole"


def test_part_of_a_topic_is_called_a_sample(analyze, tmp_path):
    assert "no folder was given for partitions 0, 1, 2" in analyze(DATA / "payments-3")["said"]
    assert "only 1 of the 2 segments" in analyze(DATA / "profiles-compacted-0" / FIRST)["said"]
    assert analyze(shutil.copy(DATA / "payments-3" / FIRST, tmp_path / "p-3.log"))["coverage"]["partitionsRead"] == [3]
    (tmp_path / "copied").mkdir()
    assert "partition is unknown" in analyze(shutil.copy(DATA / "payments-3" / FIRST, tmp_path / "copied"))["said"]


def test_the_clusters_metadata_tells_what_a_broker_lacks(analyze, tmp_path):
    def topic(identifier, count):
        return [(2, "t", identifier), *((3, bytes([0, 0, 0, n]), identifier) for n in range(count))]

    old, new, log = b"o" * 16, b"n" * 16, tmp_path / "__cluster_metadata-0"
    write(tmp_path / "t-0", tens(0))
    write(log, metadata(0, *topic(old, 9)), base=50, suffix="-0000000001.checkpoint")
    later = metadata(50, (9, old), *topic(new, 3), (4, b"\2", "t", "cleanup.policy", "compact"))
    write(log, metadata(40, *topic(b"x" * 16, 9)) + later, base=40)
    coverage = analyze(tmp_path)["coverage"]
    assert (coverage["partitionCount"], coverage["cleanupPolicy"]) == (3, "compact")
    assert coverage["omissions"] == ["no folder was given for partitions 1, 2"]
    write(log, later[:-1] + b"!", base=40)
    assert analyze(tmp_path)["coverage"]["partitionCount"] is None


@pytest.mark.parametrize(
    ("tail", "extent"),
    [
        (tens(10)[:9], "sample"),
        (tens(10)[:-1], "sample"),
        (bytes(5000), "whole"),
        (tens(10)[:70] + bytes(5000), "sample"),
    ],
    ids=["in the header", "in the records", "preallocated", "preallocated and half written"],
)
def test_a_tail_that_is_being_written_is_no_fault(analyze, tmp_path, tail, extent):
    write(tmp_path / "t-0", tens(0) + tail)
    report = analyze(tmp_path)
    assert (report["records"], report["coverage"]["extent"], report["coverage"]["incomplete"]) == (10, extent, False)


def changed(data, at, byte):
    return data[:at] + bytes([byte]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("middle", "cause"),
    [
        (lambda: changed(tens(10), 70, 255), "checksum"),
        (lambda: changed(tens(10), 9, 1), "length is wrong"),
        (lambda: changed(tens(10), 8, 127), "past the limit of 64 MiB"),
        (lambda: changed(tens(10), 2, 1), "out of order"),
        (lambda: bytes(300), "no record batch"),
        (lambda: framed(10, 1, b"\x7f"), "record 1 is malformed"),
        (lambda: framed(10, 1, b"junk", 4), "Zstandard data is damaged"),
        (lambda: framed(10, 1, record(0, b"k"), 6), "compression type 6"),
        (lambda: batch(10, [b"k"], 1, value=bytes(65 << 20)), "inflates past the limit of 64 MiB"),
        (lambda: old_message(10, 0) + old_message(11, 0), "message format v0"),
        (lambda: old_message(10, 1), "message format v1"),
    ],
)
def test_a_bad_batch_makes_the_result_incomplete_and_the_rest_is_read(analyze, tmp_path, middle, cause):
    write(tmp_path / "t-0", tens(0) + middle() + tens(20))
    report = analyze(tmp_path)
    assert (report["records"], report["coverage"]["incomplete"]) == (20, True)
    assert cause in report["said"]
    assert f"byte {len(tens(0))} of {tmp_path / 't-0' / FIRST}" in report["said"]


def test_a_segment_that_is_cut_or_lost_before_the_last_is_a_fault(analyze, tmp_path):
    write(tmp_path / "t-0", tens(0, 10)[:-1])
    write(tmp_path / "t-0", b"", base=20, suffix=".index")
    write(tmp_path / "t-0", tens(30), base=30)
    lost, cut = analyze(tmp_path)["coverage"]["faults"]
    assert "its .log file is not" in lost
    assert "is cut off" in cut


def test_dumps_and_segments_mix(analyze, tmp_path):
    write(tmp_path / "t-0", tens(10), base=10)
    rows = [{"topic": "t", "partition": p, "offset": n, "key": f"k{n}"} for p in (0, 1) for n in range(15)]
    (tmp_path / "t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "notes.txt").write_text("taken on Friday\n")
    report = analyze(tmp_path)
    assert (report["records"], report["coverage"]["partitionsRead"]) == (35, [0, 1])
    assert "notes.txt is no dump or segment" in report["said"]


def test_what_cannot_be_analysed_is_refused_with_the_cause(keyroute, tmp_path):
    def refusal(*arguments):
        return keyroute("analyze", *arguments, status=2).stderr

    assert "there are 9 topics. Choose one with --topic" in refusal(DATA)
    assert 'did you mean "payments"' in refusal(DATA, "--topic", "paymnets")
    assert "no dump or log segment" in refusal(tmp_path)
    assert "records are in its .log files" in refusal(write(tmp_path / "i-0", bytes(8), suffix=".index"))
    assert "unpack it first" in refusal(write(tmp_path / "z-0", b"", suffix=".log.gz"))
    assert "message format v1" in refusal(write(tmp_path / "old-0", old_message(0, 1)))
    assert "no record batch" in refusal(write(tmp_path / "text-0", b"[2026-01-01] INFO Kafka Server started\n"))
