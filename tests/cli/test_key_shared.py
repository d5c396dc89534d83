"""Pulsar's ordinary topics, on captures of a 5.0.1 broker: Key_Shared, counts, and pulsar-client's output."""

import csv
import gzip
import json
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data/pulsar"


def stats(name):
    return json.loads((DATA / f"key-shared/{name}.stats.json").read_text())


def truth(name):
    with (DATA / f"key-shared/{name}.truth.tsv").open() as rows:
        return {row["key"]: row["consumer"] for row in csv.DictReader(rows, delimiter="\t")}


def edited(change, name="auto-4", **fields):
    document = stats(name)
    (subscription,) = document["subscriptions"].values()
    subscription.update(fields)
    for position, consumer in enumerate(subscription["consumers"]):
        change(position, consumer)
    return document


@pytest.fixture
def assign(keyroute, tmp_path):
    (tmp_path / "keys.txt").write_text("".join(key + "\n" for key in truth("auto-4")))

    def run(document, *options, status=0):
        done = keyroute(
            "assign", "-", tmp_path / "keys.txt", *options, "--json", stdin=json.dumps(document), status=status
        )
        return done.stderr if status else json.loads(done.stdout)

    return run


def owners(report, when=lambda place: place):
    return {place["key"]: when(place)["member"] for place in report["keys"]}


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def test_each_key_goes_to_who_really_got_it(assign):
    report = assign(stats("auto-4"), "--key", "order-6")
    assert (owners(report), report["key"][0]["member"], codes(report)) == (truth("auto-4"), "worker-1", [])
    assert [member["records"] for member in report["members"]] == [50, 50, 41, 59]
    assert sum(member["share"] for member in report["members"]) == pytest.approx(1)
    namesakes = assign(stats("samename-4"))["keys"]
    assert {place["key"]: f"worker#{place['memberIndex']}" for place in namesakes} == truth("samename-4")


@pytest.mark.parametrize("change", [("--joining", "worker-5"), ("--to-members", 5)])
def test_a_joining_consumer_gets_the_ranges_that_the_broker_gave_it(assign, change):
    tried, real = assign(stats("auto-4"), *change), assign(stats("auto-5-draining"))
    assert owners(tried, lambda place: place["after"]) == owners(real)
    assert [member["shareAfter"] for member in tried["members"]] == [member["share"] for member in real["members"]]
    assert tried["after"]["movedShare"] == pytest.approx(real["members"][4]["share"])
    assert owners(assign(stats("auto-5-draining"), "--leaving", "worker-5"), lambda place: place["after"]) == owners(
        tried
    )


def test_the_keys_that_wait_are_those_that_never_came(assign):
    report = assign(stats("auto-5-draining"))
    waiting = {place["key"]: place["waitsBehind"] for place in report["keys"] if place["waitsBehind"]}
    assert waiting == dict.fromkeys(set(owners(report)) - set(truth("auto-5-draining")), "worker-2")
    assert len(waiting) == 11
    assert "keys-waiting" in codes(report)


def test_batches_are_warned_of(assign):
    assert codes(assign(stats("auto-4-batched"))) == ["keys-batched"]


def test_a_gap_in_sticky_ranges_has_no_member(assign):
    ranges = [[[0, 9999]], [[10000, 19999]], [[30000, 39999]], [[40000, 65535]]]
    sticky = edited(lambda at, consumer: consumer.update(keyHashRangeArrays=ranges[at]), keySharedMode="STICKY")
    report = assign(sticky)
    assert {place["member"] is None for place in report["keys"]} == {True, False}
    assert all((place["member"] is None) == (20000 <= place["slot"] < 30000) for place in report["keys"])
    assert "20000 to 29999" in report["findings"][0]["message"]
    assert codes(assign(sticky, "--joining", "new=20000-29999")) == []
    assert "overlap" in assign(sticky, "--joining", "new=20000-30000", status=2)
    assert "FIRST-LAST" in assign(sticky, "--joining", "new", status=2)


def test_a_ring_that_is_not_proven_is_refused_by_name(assign):
    old = edited(lambda _, consumer: consumer.update(keyHashRanges=["[0, 99]"], keyHashRangeArrays=None))
    assert "before 4.0" in assign(old, status=2)
    halves = edited(lambda at, consumer: consumer.update(keyHashRangeArrays=[[at * 16384, at * 16384 + 16383]]))
    assert "UseConsistentHashing" in assign(halves, status=2)
    renamed = edited(lambda at, consumer: consumer.update(consumerName=f"other-{at}"))
    assert assign(renamed)["keys"]
    assert "ReplicaPoints" in assign(renamed, "--joining", "new", status=2)
    assert "nobody" in assign(stats("auto-4"), "--leaving", "nobody", status=2)


def test_partitioned_stats_are_counts(keyroute):
    report = json.loads(keyroute("analyze", DATA / "orders.partitioned-stats.json", "--json").stdout)
    assert (report["topic"], report["partitions"], report["records"]) == ("orders", 6, 400)
    total = json.loads((DATA / "orders.partitioned-stats.json").read_text()) | {"partitions": {}}
    assert "--per-partition" in keyroute("analyze", "-", stdin=json.dumps(total), status=2).stderr


@pytest.mark.parametrize("content", ["content:java", "content:two\r\nlines, message-id:1:2:3"])
def test_consume_with_metadata_shows_java_beside_python(keyroute, content):
    text = gzip.decompress((DATA / "consume-mp.txt.gz").read_bytes()).decode().replace("content:java", content)
    report = json.loads(keyroute("analyze", "-", "--json", stdin=text + "INFO 400 messages consumed\n").stdout)
    assert (report["records"], report["keys"]) == (400, 200)
    shown = keyroute("analyze", "-", stdin=text).stdout
    assert "billing-python" in shown
    assert "157 of 200 keys" in shown
    assert "pulsar-python" in shown or "Python client" in shown


def test_stats_pasted_with_their_markdown_fence_read_like_clean_ones(keyroute):
    clean = json.dumps(stats("auto-4"), indent=2)
    fenced = keyroute("assign", "-", stdin=f"```json\n{clean}\n```\n")
    assert fenced.stdout == keyroute("assign", "-", stdin=clean).stdout


def test_a_consumer_without_a_name_is_called_unnamed(assign):
    report = assign(edited(lambda position, consumer: position or consumer.pop("consumerName")))
    assert "(unnamed)" in owners(report).values()
