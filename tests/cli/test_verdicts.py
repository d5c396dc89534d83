"""What `keyroute analyze` concludes: from recorded cases, from made-up stories, and from seeded topics."""

import json
import struct
import uuid

import pytest

from tests.cli.known_topics import CLIENTS, CUSTOM, RIGHT, START_MS, STORIES_OF_HASHES, WRONG, judge, make_topic

CASES = "tests/data/verdicts"
JAVA, CRC, SARAMA = CLIENTS.values()
MINUTE = 60_000


@pytest.fixture
def case(keyroute):
    return lambda name, *args: json.loads(keyroute("analyze", "--json", f"{CASES}/{name}", *args).stdout)


@pytest.fixture
def story(keyroute):
    """Analyses (partition, key) records that come `pause` milliseconds apart."""

    def analyze(records, *args, pause=MINUTE):
        rows = (
            b"%d\t%d\t10\t%d\t%s\n" % (partition, START_MS + index * pause, len(key), key)
            for index, (partition, key) in enumerate(records)
        )
        return json.loads(keyroute("analyze", "-", "--json", *args, stdin=b"".join(rows)).stdout)

    return analyze


def users(count, first=0):
    return [b"user-%d" % index for index in range(first, first + count)]


def placed(client, count, keys):
    return [(client(key) % count, key) for key in keys]


def producers(report):
    return [(each["partitioners"][0], each["partitions"]) for each in report["producers"]]


def findings(report):
    return {finding["code"]: finding for finding in report["findings"]}


def test_a_strays_last_records_do_not_double_a_count_that_the_dump_shows_whole(keyroute):
    topic = make_topic(7_000_751)
    report = json.loads(keyroute("analyze", "-", "--json", stdin=topic.dump()).stdout)
    assert (report["partitions"], judge(topic, report)[1]) == (18, [])


@pytest.mark.parametrize("seed", [7_000_815, 9_000_670, 5_001_823, 11_010_366, 11_013_854])
def test_a_few_records_of_an_old_count_are_not_taken_for_a_resize(keyroute, seed):
    topic = make_topic(seed)
    report = json.loads(keyroute("analyze", "-", "--json", stdin=topic.dump()).stdout)
    assert (report["growth"], judge(topic, report)[1]) == ([], [])
    if report["verdict"] == "several-counts":
        assert findings(report)["several-counts"]["message"].startswith("Too few records")


@pytest.mark.parametrize("seed", [9_000_900, 9_001_715, 11_000_244, 11_006_886, 11_011_171, 12_031_882])
def test_a_count_that_its_own_keys_leave_open_is_not_named(keyroute, seed):
    topic = make_topic(seed)
    assert judge(topic, json.loads(keyroute("analyze", "-", "--json", stdin=topic.dump()).stdout))[1] == []


@pytest.mark.parametrize(("seed", "writer"), [(11_014_943, "checkout"), (11_026_734, "legacy"), (11_003_486, "legacy")])
def test_a_writer_is_neither_blamed_nor_cleared_by_keys_that_cannot_tell(keyroute, seed, writer):
    topic = make_topic(seed)
    report = json.loads(keyroute("analyze", "-", "--json", stdin=topic.dump()).stdout)
    assert {each["name"]: each["stray"] for each in report["writers"]}[writer] in (None, writer in topic.strays)


@pytest.mark.timeout(900)
def test_seeded_topics_are_judged_at_the_documented_level(keyroute):
    """The first topics of bench/verdicts.py."""
    wrong, right = {}, []
    for seed in range(1600):
        topic = make_topic(seed)
        grade, claims = judge(topic, json.loads(keyroute("analyze", "-", "--json", stdin=topic.dump()).stdout))
        wrong |= {seed: claims} if grade == WRONG else {}
        right += [grade == RIGHT] * (topic.story in STORIES_OF_HASHES)
    assert wrong == {}
    assert sum(right) >= 0.88 * len(right)


# Time


def test_a_topic_that_grew_six_records_ago(case):
    report = case("just-grown.tsv")
    assert (report["verdict"], producers(report)) == ("grown", [("kafka-java", 6), ("kafka-java", 12)])
    assert report["missingPartitions"] == []


def test_a_few_strays_in_the_middle_are_no_resize(story):
    larger = [record for record in placed(JAVA, 12, users(30, 500)) if record[0] >= 6][:3]
    report = story(placed(JAVA, 6, users(30)) + larger + placed(JAVA, 6, users(90, 30)))
    assert (report["verdict"], report["unexplainedRecords"]) == ("partly-explained", 3)


def test_keys_that_move_once_at_a_resize_are_not_ignored(case):
    report = case("custom-grown.tsv")
    assert report["verdict"] == "no-known-hash"
    assert "partitions from 6 up" in findings(report)["topic-grew"]["message"]


def test_a_change_of_hash_is_an_error_while_its_keys_are_split(case):
    report = case("switch.tsv")
    (switch,) = report["switches"]
    assert (report["verdict"], switch["from"], switch["to"]) == ("mixed", "librdkafka-crc32", "kafka-java")
    assert switch["lastOldMs"] < switch["firstNewMs"]
    (stray,) = report["findings"]
    assert (stray["severity"], stray["fix"].split(":")[0]) == ("error", "only if both still run")
    assert case("switch.tsv", "--to-partitions", 24)["moved"]["to"]["partitioner"] == "kafka-java"


def test_a_stray_is_brought_to_the_hash_that_still_writes(story):
    today = [placed(SARAMA if index % 4 == 0 else JAVA, 12, [key])[0] for index, key in enumerate(users(200))]
    report = story(placed(CRC, 12, users(600)) + today)
    fixes = [each["fix"] for each in report["findings"] if each["code"] == "stray-client"]
    assert "NewMurmur2Partitioner" in fixes[0]
    assert all("murmur2" in fix.lower() and "consistent_random" not in fix for fix in fixes)


def test_one_late_burst_has_replaced_nobody(story):
    report = story(placed(JAVA, 6, users(300)) + placed(CRC, 6, users(60)), pause=500)
    assert [each["standing"] for each in report["producers"]] == ["established", "newcomer"]
    assert findings(report)["stray-client"]["fix"].startswith("only if both still run: set partitioner=murmur2_random")


# Restraint


def test_idle_partitions_are_no_partial_dump(case):
    report = case("false-partial.tsv")
    assert (report["verdict"], report["partitions"], report["perPartition"].count(0)) == ("one-producer", 100, 21)
    assert (report["missingPartitions"], "partial-dump" in findings(report)) == ([], False)


def test_a_partial_dump_of_numbered_keys_still_shows(story):
    report = story([record for record in placed(SARAMA, 12, users(900)) if record[0] < 5])
    assert report["missingPartitions"] == list(range(5, 12))


@pytest.mark.parametrize("name", ["round-robin-numbered.tsv", "round-robin-avro-hint.tsv"])
def test_numbered_keys_dealt_in_turn_name_no_client(case, name):
    report = case(name)
    assert (report["verdict"], report["producers"], list(findings(report))) == ("no-known-hash", [], ["no-known-hash"])
    assert "dealt in turn" in report["headline"]


def test_a_kafka_dump_names_no_pulsar_client(keyroute, story):
    keys = users(100)
    answers = keyroute("partition", "-n", 12, "-p", "pulsar-murmur3", "--json", stdin=b"\n".join(keys)).stdout
    records = [(json.loads(line)["partition"], key) for line, key in zip(answers.splitlines(), keys, strict=True)]
    report = story(records)
    assert "a custom MurmurHash3 partitioner" in report["headline"]
    assert report["producers"][0]["custom"]
    assert "the Pulsar Java client" in story(records, "-p", "pulsar")["headline"]


def test_a_string_hash_with_another_sign_rule_is_not_half_named(story):
    def floor_mod_of_hash_code(key):
        code = sum(byte * 31**power for power, byte in enumerate(reversed(key))) % 2**32
        return code - (code >> 31 << 32)

    keys = [str(uuid.uuid5(uuid.NAMESPACE_DNS, str(index))).encode() for index in range(400)]
    assert story(placed(floor_mod_of_hash_code, 12, keys))["verdict"] == "no-known-hash"


def test_a_keyless_hot_partition_is_a_finding(case):
    report = case("keyless-hot.kcat.tsv")
    assert report["perPartition"][3] == 5104
    assert "Partition 3 holds 5,104 records" in findings(report)["hot-partition"]["message"]
    assert report["skew"]["records"]["cause"] == "keyless"


def test_a_fixed_partitioner_ignores_keys_and_leaves_partitions_idle(case):
    report = case("flink-fixed.kcat.tsv", "-n", 6)
    assert report["verdict"] == "keys-ignored"
    assert "Only partitions 0 and 1 of the 6 are used" in report["headline"]


def test_more_keys_are_asked_for_only_when_they_would_come(story):
    assert "capture more" in findings(story(placed(JAVA, 12, users(4))))["too-few-keys"]["fix"]
    assert "capture more" not in findings(story(placed(JAVA, 12, users(4) * 50)))["too-few-keys"]["fix"]
    single = story(placed(JAVA, 1, users(4)), "-n", 1)
    assert (single["verdict"], single["findings"]) == ("one-partition", [])


def test_no_other_count_is_suggested_while_producers_disagree(story):
    hot = placed(JAVA, 12, users(40) * 10 + [b"whale"] * 60)
    assert story(hot, pause=1)["betterCounts"]
    report = story(hot + placed(CRC, 12, users(40)), pause=1)
    assert (report["verdict"], report["betterCounts"]) == ("mixed", [])


# Producers


@pytest.mark.parametrize(
    ("name", "partitioner", "count", "records"),
    [
        ("spring-cloud-stream.csv", "spring-cloud-stream", 12, 400),
        ("brod.kcat.tsv", "brod", 6, 120),
        ("sarama-crc-signed.kcat.tsv", "sarama-crc32-signed", 12, 200),
        ("cjk.csv", "kafka-java", 12, 500),
    ],
)
def test_one_producer_is_named(case, name, partitioner, count, records):
    report = case(name)
    assert (report["verdict"], producers(report)) == ("one-producer", [(partitioner, count)])
    assert report["producers"][0]["records"] == records


def test_every_client_of_a_formula_is_named(case, keyroute):
    report = case("kafkaex.kcat.tsv")
    assert (report["verdict"], report["split"]["keys"]) == ("mixed", 27)
    assert ["redpanda-proxy", "platformatic", "kafka-ex-legacy"] in [
        each["partitioners"] for each in report["producers"]
    ]
    text = keyroute("analyze", f"{CASES}/kafkaex.kcat.tsv", "--explain").stdout
    assert all(client in text for client in ("Redpanda", "@platformatic/kafka", "kafka_ex"))


def test_decoded_integer_keys(case):
    assert "--key-format int64" in findings(case("int64.csv"))["keys-decoded"]["fix"]
    assert case("int64.csv", "--key-format", "int64", "--to-partitions", 24)["moved"]["keys"] == 298


# One key in several encodings


@pytest.mark.parametrize(
    ("name", "keys", "split", "cause"),
    [("avro-ids.kcat.tsv", 300, 250, "schema-id"), ("dbz-customers.kcat.tsv", 298, 206, "json-spacing")],
)
def test_a_changed_encoding_is_no_all_clear(case, name, keys, split, cause):
    report = case(name)
    logical = report["logicalKeys"]
    assert (logical["keys"], logical["split"], logical["cause"]) == (keys, split, cause)
    assert report["time"]["firstMs"] < logical["sinceMs"] <= report["time"]["lastMs"]
    assert report["headline"].startswith(f"{split} of {keys} keys")
    assert findings(report)["key-encoding-changed"]["severity"] == "error"


def framed(schema_id, payload):
    return struct.pack(">bi", 0, schema_id) + payload


def avro_long(number):
    rest, encoded = 2 * number, b""
    while rest >= 0x80:
        rest, encoded = rest >> 7, encoded + bytes([rest & 0x7F | 0x80])
    return encoded + bytes([rest])


def uuid_of(number):
    return uuid.uuid5(uuid.NAMESPACE_DNS, str(number))


def nullable_uuid(number):
    """In Avro: the union's branch, the length and the text."""
    return avro_long(1) + avro_long(36) + str(uuid_of(number)).encode()


ENVELOPE = b'{"schema":{"type":"struct","fields":[{"type":"int32","field":"id"}]},"payload":{"id":%d}}'


@pytest.mark.parametrize(
    ("cause", "before", "after"),
    [
        ("schema-id", lambda n: framed(7, avro_long(n)), lambda n: framed(100_002, avro_long(n))),
        ("schema-id", lambda n: framed(7, b"\0\x08" + avro_long(n)), lambda n: framed(8, b"\0\x08" + avro_long(n))),
        ("schema-id", lambda n: framed(7, b'{"id":%d}' % n), lambda n: framed(8, b'{"id":%d}' % n)),
        ("schema-id", lambda n: framed(7, nullable_uuid(n)), lambda n: framed(8, nullable_uuid(n))),
        ("json-member-order", lambda n: b'{"a":%d,"b":"x"}' % n, lambda n: b'{"b":"x","a":%d}' % n),
        ("connect-envelope", lambda n: ENVELOPE % n, lambda n: b'{"id":%d}' % n),
        ("integer-as-text", lambda n: struct.pack(">q", n), lambda n: b"%d" % n),
        ("integer-as-text", lambda n: b'{"id":%d}' % n, lambda n: b'{"id":"%d"}' % n),
        ("integer-width", lambda n: struct.pack(">i", n), lambda n: struct.pack(">q", n)),
        ("uuid-form", lambda n: str(uuid_of(n)).encode(), lambda n: str(uuid_of(n)).upper().encode()),
        ("uuid-form", lambda n: uuid_of(n).bytes, lambda n: str(uuid_of(n)).encode()),
        ("serializer", lambda n: b"u%d" % n, lambda n: b'"u%d"' % n),
        ("serializer", lambda n: b"u%d" % n, lambda n: framed(3, b"\x0cu%d" % n)),
    ],
)
def test_each_change_of_encoding(story, cause, before, after):
    old, new = [before(n) for n in range(10_000, 10_060)], [after(n) for n in range(10_020, 10_080)]
    logical = story(placed(JAVA, 6, old + new))["logicalKeys"]
    moved = sum(JAVA(one) % 6 != JAVA(other) % 6 for one, other in zip(old[20:], new, strict=False))
    assert (logical["cause"], logical["keys"], logical["reencoded"], logical["split"]) == (cause, 80, 40, moved)
    assert logical["sinceMs"] == START_MS + 60 * MINUTE
    assert (logical["beforeHex"], logical["afterHex"]) in zip(
        map(bytes.hex, old[20:]), map(bytes.hex, new), strict=False
    )


@pytest.mark.parametrize(
    "key",
    [
        lambda tenant, n: struct.pack(">q", tenant << 24 | n * 0x01_0101),
        lambda tenant, n: struct.pack(">bi", 0, tenant) + b"order-%d" % n,
        lambda tenant, n: struct.pack(">qq", tenant, n),
        lambda tenant, n: b'{"%s":%d}' % (b"abc"[:tenant], n),
    ],
)
def test_keys_that_only_look_alike_are_different(story, key):
    keys = [key(tenant, n) for tenant in (1, 2, 3) for n in range(100, 200)]
    assert story(placed(JAVA, 6, keys))["logicalKeys"] is None


# A part of the key


@pytest.mark.parametrize(
    ("name", "rule", "count"),
    [("tenant-events.kcat.tsv", "before-separator", 12), ("window-changelog.kcat.tsv", "streams-window-changelog", 6)],
)
def test_a_topic_that_hashes_a_part_is_healthy(case, name, rule, count):
    report = case(name)
    assert (report["verdict"], producers(report)) == ("one-producer", [("kafka-java", count)])
    assert (report["hashedPart"]["rule"], report["findings"]) == (rule, [])
    assert case(name, "--to-partitions", count)["moved"]["keys"] == 0


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        ("streams-window", lambda user, n: user + struct.pack(">q", START_MS + n * MINUTE)),
        ("streams-session", lambda user, n: user + struct.pack(">qq", START_MS + n * MINUTE, START_MS)),
        ("before-separator", lambda user, n: user + b"-%d" % n),
        ("after-separator", lambda user, n: b"eu/%d/" % n + user),
        ("json-field", lambda user, n: b'{"order": %d, "user": "%s"}' % (n, user)),
    ],
)
def test_each_hashed_part(story, rule, key):
    report = story([(CRC(user) % 10, key(user, n)) for n in range(3) for user in users(50)])
    assert (report["hashedPart"]["rule"], producers(report)) == (rule, [("librdkafka-crc32", 10)])
    assert report["unexplainedRecords"] == 0


def test_two_clients_that_hash_a_part_are_a_mix(story):
    records = [((CRC if n == 1 else JAVA)(user) % 12, user + b":%d" % n) for user in users(90) for n in range(4)]
    report = story(records)
    assert (report["verdict"], producers(report)) == ("mixed", [("kafka-java", 12), ("librdkafka-crc32", 12)])


def test_a_window_store_of_few_keys_is_not_accused(story):
    report = story(
        [(JAVA(user) % 6, user + struct.pack(">qi", START_MS + n, 0)) for user in users(4) for n in range(60)]
    )
    assert (report["verdict"], report["hashedPart"]["rule"]) == ("too-few-keys", "streams-window-changelog")


def test_no_part_is_found_under_a_custom_hash_of_the_whole(story):
    keys = [b"tenant-%d:order-%d" % (n % 20, n) for n in range(300)]
    assert story(placed(CUSTOM["md5"], 12, keys))["hashedPart"] is None


# Long keys


def test_keys_too_long_for_the_budget_are_still_counted_exactly(story):
    keys = [b"x" * 3000 + user for user in users(40)]
    records = placed(JAVA, 12, keys) + placed(CRC, 12, keys[:30])
    whole, cut = (story(records, "--to-partitions", 7, "--key-memory", memory) for memory in (384, 1))
    assert (cut["hotKeys"][0]["fullSize"] > 3000, len(cut["hotKeys"][0]["key"])) == (True, 256)
    assert "long-keys" in findings(cut)
    for name in ("verdict", "keys", "producers", "moved", "estimate"):
        assert cut[name] == whole[name]
