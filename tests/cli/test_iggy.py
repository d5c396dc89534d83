"""Iggy's replies, data folder and log."""

import json
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data/iggy"
STREAM, TOPIC = (json.loads((DATA / f"{name}.json").read_text()) for name in ("stream", "topic"))


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return save


@pytest.fixture
def folder(tmp_path):
    for partition, size in enumerate((10, 500, 20)):
        path = tmp_path / f"local_data/streams/5/topics/2/partitions/{partition}"
        path.mkdir(parents=True)
        for name in ("00000000000000000000.log", "00000000000000000007.log", "00000000000000000000.index"):
            (path / name).write_bytes(bytes(size))
    return tmp_path / "local_data"


def shop_as_stream_5():
    return STREAM | {"id": 5, "topics": [STREAM["topics"][0] | {"id": 2, "partitions_count": 3}]}


def test_the_hot_shards_and_their_partitions_are_named(keyroute, saved):
    file = saved("f.json", keyroute("import", DATA / "topic.json", DATA / "stream.json").stdout)
    spread = json.loads(keyroute("layout", file, "--shards", 8, "--json").stdout)["spread"]
    assert spread["messages"]["perShard"] == [0, 20500, 900000, 19000, 19500, 900000, 0, 41000]
    hot = {
        shard["shard"]: [each["partition"] for each in shard["partitions"]] for shard in spread["bytes"]["hotShards"]
    }
    assert hot == {2: [5, 4], 5: [0]}
    assert {"shards": 8, "busiestShare": pytest.approx(9 / 19)} in spread["messages"]["shardCounts"]
    assert (
        "Shard 5 holds 47.4% of the messages" in keyroute("layout", DATA / "routing.json", DATA / "topic.json").stdout
    )


def test_ids_are_the_servers_and_later_figures_replace_earlier_ones(keyroute, saved):
    stream, topic = STREAM | {"id": 5, "topics": [STREAM["topics"][0] | {"id": 2}]}, TOPIC | {"id": 2}
    streams = [{"id": 9, "name": "other", "messages_count": 0, "topics_count": 0}]
    first = keyroute("import", saved("t", topic), saved("l", streams), saved("s", stream)).stdout
    assert {space["name"]: space["id"] for space in json.loads(first)["namespaces"]} == {"shop": 5, "other": 9}
    topic["partitions"] = [partition | {"messages_count": 3, "size": "1.5 KB"} for partition in topic["partitions"]]
    (again,) = json.loads(keyroute("import", saved("f", first), saved("t", topic)).stdout)["namespaces"][0]["topics"]
    assert (again["id"], again["partitioner"]) == (2, "iggy")
    assert again["stored"] == {"messages": [3] * 8, "bytes": [1500] * 8}
    assert "inputs-conflict" in keyroute("import", DATA / "routing.json", saved("s", stream), status=2).stderr


def test_a_data_folder_gives_ids_and_bytes_and_a_reply_the_names(keyroute, saved, folder):
    (space,) = json.loads(keyroute("import", folder).stdout)["namespaces"]
    (topic,) = space["topics"]
    assert (space["name"], space["id"], topic["id"], topic["stored"]) == ("stream-5", 5, 2, {"bytes": [20, 1000, 40]})
    (space,) = json.loads(keyroute("import", folder, saved("s", shop_as_stream_5())).stdout)["namespaces"]
    assert [(space["name"], topic["name"]) for topic in space["topics"]] == [("shop", "orders")]
    assert "not Iggy's" in keyroute("import", DATA, status=2).stderr


def test_partitions_from_one_mean_an_old_server(keyroute):
    old = TOPIC | {"partitions": [partition | {"id": partition["id"] + 1} for partition in TOPIC["partitions"]]}
    assert '"iggy-legacy"' in keyroute("import", "-", stdin=json.dumps(old)).stdout


def test_a_broken_reply_is_refused_at_its_place(keyroute):
    broken = TOPIC | {"partitions": [TOPIC["partitions"][0] | {"size": "large"}]}
    assert "partitions[0]" in keyroute("import", "-", stdin=json.dumps(broken), status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_ids_in_a_log_get_their_names(keyroute, saved, encoding):
    file = saved("f.json", keyroute("import", saved("s", shop_as_stream_5())).stdout)
    log = ("started\r\n" + (DATA / "server.log").read_text() + "7").encode(encoding)
    first, second = map(
        json.loads, keyroute("id", "unpack", "-", "--file", file, "--json", stdin=log).stdout.splitlines()
    )
    assert [first[name] for name in ("stream", "topic", "partition", "streamName", "topicName")] == [
        5,
        2,
        7,
        "shop",
        "orders",
    ]
    assert (second["partition"], second["topicName"]) == (7, None)
    assert "no group id" in keyroute("id", "unpack", "-", stdin="started", status=2).stderr


def test_a_new_shard_count_moves_no_data(keyroute):
    fewer = (DATA / "routing.json").read_text().replace('"shards":8', '"shards":4')
    assert "data stays where it is" in keyroute("diff", DATA / "routing.json", "-", stdin=fewer).stdout


@pytest.mark.parametrize("files", [("group", "topic"), ("topic", "group")])
def test_a_groups_members_are_weighed_by_its_topic(keyroute, files):
    paths = [DATA / f"{name}.json" for name in files]
    report = json.loads(keyroute("assign", *paths, "--key", "a", "--json").stdout)
    assert [member["records"] for member in report["members"]] == [939500, 59500, 901000]
    assert (report["key"][0]["topic"], report["key"][0]["partition"]) == ("orders", 0x550D7456 % 8)
    assert "kafka" not in keyroute("assign", *paths).stdout.lower()


def test_advice_on_iggy_is_not_kafkas(keyroute, saved):
    group = json.loads((DATA / "group.json").read_text())
    fewer = (DATA / "routing.json").read_text().replace('"partitions":8', '"partitions":4')
    texts = [
        keyroute("assign", DATA / "group.json", DATA / "topic.json", "--to-partitions", 4).stdout,
        keyroute("assign", saved("empty.json", group | {"members": []}), DATA / "topic.json").stdout,
        keyroute("analyze", DATA / "topic.json").stdout,
        keyroute("diff", DATA / "routing.json", "-", stdin=fewer, status=1).stdout,
    ]
    assert "Iggy deletes the messages" in texts[0]
    assert "Iggy deletes the messages" in texts[3]
    for word in ("Kafka", "Flink", "offsets", "compaction", "dump", "keyroute plan", "other assignor"):
        assert word not in "".join(texts)


def test_a_streams_reply_alone_asks_for_its_topics(keyroute):
    assert "GET /streams/S/topics/T" in keyroute("layout", DATA / "stream.json").stderr
    assert keyroute("layout", DATA / "stream.json", DATA / "topic.json").stderr == ""
