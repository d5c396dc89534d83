"""`plan`: what a new partition count or partitioner breaks, and the steps around it."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data"
HEADER = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"
THREAD = "shop-1-StreamThread-1-consumer"


def topics(policy="delete", **counts):
    line = "Topic: {}\tPartitionCount: {}\tConfigs: cleanup.policy={}\n"
    return "".join(line.format(name.replace("_", "-"), count, policy) for name, count in counts.items())


def group(name, client, **counts):
    member = f"{client}-1 /h {client}" if client else "- - -"
    rows = (f"{name} {topic} {at} 9 9 0 {member}\n" for topic, count in counts.items() for at in range(count))
    return HEADER + "".join(rows)


@pytest.fixture
def plan(keyroute):
    def run(tables, *arguments, topic="orders"):
        done = keyroute(
            "plan", *(["-"] if tables else []), "--topic", topic, *arguments, "--json", stdin=tables, status=None
        )
        assert done.stdout, done.stderr
        answer = json.loads(done.stdout)
        answer["codes"] = {each["code"]: each["message"] for each in answer["findings"]}
        answer["errors"] = {each["code"] for each in answer["findings"] if each["severity"] == "error"}
        answer["commands"] = "\n".join(command for step in answer["steps"] for command in step["commands"])
        answer["texts"] = "\n".join(step["text"] for step in answer["steps"])
        assert done.returncode == bool(answer["errors"])
        return answer

    return run


def test_a_plain_topic_grows_in_place_after_its_readers_catch_up(plan):
    answer = plan(topics(orders=6) + group("mail", "m", orders=6), "--to-partitions", 8)
    assert (answer["errors"], answer["codes"]["keys-moved"][:11]) == (set(), "About 75.0%")
    assert answer["codes"]["better-count"].startswith("12 partitions")
    assert answer["commands"].index("--describe --group mail") < answer["commands"].index("--alter --topic orders")


@pytest.mark.parametrize("client", [THREAD, None])
def test_streams_state_needs_a_new_topic_whether_it_runs_or_not(plan, client):
    listing = topics(orders=6, orders_v2=1, shop_sums_changelog=6, shop_few_changelog=2, shop_eu_x_changelog=6)
    tables = listing + group("shop", client, orders=6, rates=2) + group("shop-eu", None, other=6)
    answer = plan(tables, "--to-partitions", 12)
    assert answer["errors"] == {"streams-state-breaks"}
    assert answer["codes"]["streams-state-breaks"].endswith(": shop-sums-changelog")
    assert "--application-id shop --input-topics orders-v3,rates" in answer["commands"].replace("'", "")
    assert "--alter" not in answer["commands"]


def test_state_is_cleared_only_by_its_group(plan):
    listing = topics(orders=6, shop_sums_changelog=6)
    assert plan(listing, "--to-partitions", 12)["errors"] == {"streams-state-breaks"}
    assert "streams-unknown" in plan(listing + group("mail", "m", orders=6), "--to-partitions", 12)["codes"]
    assert set(plan(listing + group("shop", THREAD, other=6), "--to-partitions", 12, "-p", "java")["codes"]) == {
        "keys-moved"
    }


def test_a_new_hash_breaks_state_and_the_same_hash_does_not(plan):
    tables = topics(orders=6) + group("shop", THREAD, orders=6)
    moved = plan(tables, "--to-partitioner", "librdkafka")
    assert moved["errors"] == {"streams-state-breaks"}
    assert "hashes each key as librdkafka-crc32 does" in moved["texts"]
    assert "keys-stay" in plan(tables, "--to-partitioner", "librdkafka-murmur2")["codes"]


def test_joins(plan):
    assert plan((DATA / "lag/range-join.txt").read_text(), "--to-partitions", 6)["errors"] == {"join-breaks"}
    assert (
        plan((DATA / "lag/connect-idle.txt").read_text(), "--to-partitions", 4, topic="tenant0.events")["errors"]
        == set()
    )
    joined = ("--to-partitions", 12, "--join", "orders,users")
    assert "--topic users --to-partitions 12" in plan(topics(orders=6, users=6), *joined)["commands"]
    assert plan(topics(orders=6, users=12), *joined)["errors"] == set()


def test_compacted_rows_are_copied_unless_their_order_is_lost(plan):
    answer = plan(topics("compact", orders=6) + group("a$(b)", "m", orders=6), "--to-partitions", 12)
    assert answer["errors"] == {"rows-stranded"}
    assert "--config cleanup.policy=compact" in answer["commands"]
    assert "--group 'a$(b)' --topic orders-v2 --to-latest" in answer["commands"]
    assert "tombstones too, with its key and value as bytes, its headers and its timestamp" in answer["texts"]
    assert 'builder.stream("orders").to("orders-v2")' in answer["texts"]
    assert "console" not in answer["commands"]
    split = plan("", DATA / "broker-data", "--to-partitions", 12, topic="profiles-compacted")
    assert "rows-stranded" in split["errors"]
    assert "Do not copy them" in split["texts"]


def test_the_keys_and_loads_are_those_of_the_other_what_ifs(plan, keyroute):
    answer = plan("", DATA / "group", "--to-partitions", 16, topic="invoices")
    assert answer["moved"]["keys"] == 687
    (readers,) = answer["groups"]
    assert [each["partitions"] for each in readers["after"]["topics"]] == [16, 12]
    assert sum(each["records"] for each in readers["after"]["members"]) == 9000


def test_a_hot_key_is_not_relieved(plan):
    keys = "whale\n" * 3000 + "".join(f"user-{number}\n" for number in range(3000))
    assert "One key has 3,000" in plan(keys, "-n", 6, "--to-partitions", 12)["codes"]["no-relief"]


def test_mirrors_and_retry_topics(plan):
    listing = topics(**{"orders": 6, "A.orders": 6, "A.checkpoints.internal": 1, "orders.DLT": 6, "orders-dlq": 1})
    answer = plan(listing, "--to-partitions", 12)
    assert "A.orders" in answer["codes"]["mirror-affected"]
    assert ("orders.DLT --partitions 12" in answer["commands"], "dlq" in answer["commands"]) == (True, False)
    mirror = plan(listing, "--to-partitions", 12, topic="A.orders")
    assert (mirror["errors"], mirror["steps"]) == ({"mirror-follows-source"}, [])


def test_the_routing_file_gives_joins_and_enforcement(plan, tmp_path):
    declared = [{"name": name, "partitions": 6} for name in ("orders", "users")]
    file = {
        "version": 1,
        "namespaces": [{"name": "shop", "topics": declared}],
        "joins": [{"topics": ["orders", "users"]}],
    }
    (tmp_path / "routing.json").write_text(
        json.dumps(file | {"kafkaFilter": {"topics": {"orders": {"mode": "enforce"}}}})
    )
    answer = plan(topics(orders=6), "--to-partitioner", "sarama", "--file", tmp_path / "routing.json")
    assert answer["errors"] == {"join-breaks", "filter-refuses"}
    assert "enforce" in answer["steps"][-1]["text"]


@pytest.mark.parametrize(
    "source", ["iggy/topic.json", "pulsar/orders.partitioned-stats.json", "pulsar/consume-mp.txt.gz"]
)
def test_other_systems_topics_get_no_steps_for_kafka(keyroute, source):
    assert (
        "no Kafka topic" in keyroute("plan", DATA / source, "--topic", "orders", "--to-partitions", 16, status=2).stderr
    )


def test_a_topic_cannot_shrink(plan):
    assert plan(topics(orders=6), "--to-partitions", 3)["errors"] == {"partitions-removed"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--topic", "orders"], "--to-partitions or --to-partitioner"),
        (["--topic", "order", "--to-partitions", 8], 'did you mean "orders"'),
        (["--topic", "orders", "--to-partitions", 6], "already has 6"),
        (["--topic", "orders", "--to-partitions", 8, "-n", 3], "cannot be right"),
        (["--topic", "orders", "--to-partitioner", "pulsar"], "no Kafka client"),
    ],
)
def test_refusals_name_the_cause(keyroute, arguments, message):
    assert message in keyroute("plan", "-", *arguments, stdin=topics(orders=6), status=2).stderr
