"""`keyroute audit` on a real broker's folders, whose right answers come from the producers' delivery reports."""

import csv
import json
import shutil

import jsonschema
import pytest

from tests import segments

DATA = "tests/data/broker-data"


@pytest.fixture(scope="module")
def validator(repo):
    schema = json.loads((repo / "schema/audit-report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.fixture(scope="module")
def audit(keyroute, validator):
    def run(*args, **options):
        report = json.loads(keyroute("audit", "--json", *args, **options).stdout)
        validator.validate(report)
        return report

    return run


@pytest.fixture(scope="module")
def report(audit):
    return audit(DATA)


@pytest.fixture(scope="module")
def topics(report):
    return {topic["topic"]: topic for topic in report["topics"]}


def writers(topic):
    return {w["name"]: (w["records"], w["stray"], w["producerIds"]) for w in topic["writers"]}


def codes(owner):
    return {finding["code"]: finding["severity"] for finding in owner["findings"]}


def copy_of(repo, folder, topic, partitions):
    for partition in partitions:
        shutil.copytree(repo / DATA / f"{topic}-{partition}", folder / f"{topic}-{partition}")
    return folder


def test_topics_are_ranked_worst_first(report):
    assert [(topic["topic"], topic["severity"]) for topic in report["topics"]] == [
        ("profiles-compacted", "error"),
        ("payments", "error"),
        ("payments-gzip", "error"),
        ("payments-snappy", "error"),
        ("carts-grown", "note"),
        ("customers", "note"),
        ("orders", "note"),
        ("clickapp-counts-changelog", "ok"),
        ("ledger-txn", "ok"),
    ]


def test_billing_is_named_in_each_codec(topics):
    payments = topics["payments"]
    assert (payments["partitions"], payments["keys"], payments["split"]["keys"]) == (12, 299, 234)
    assert writers(payments) == {
        "checkout": (1200, False, ["2", "3"]),
        "billing": (500, True, ["1"]),
        "refunds": (300, False, []),
    }
    assert [(w["by"], w["partitioners"][0]) for w in payments["writers"][:2]] == [
        ("header:source", "kafka-java"),
        ("header:source", "librdkafka-crc32"),
    ]
    assert payments["summary"].startswith('"billing" (producer id 1) hashes by CRC-32')
    assert payments["findings"][0]["fix"].startswith('set partitioner=murmur2_random in "billing"')
    for name, producer_id, split in [("payments-gzip", "5", 134), ("payments-snappy", "6", 129)]:
        assert [w["records"] for w in topics[name]["writers"]] == [540, 270, 180]
        assert writers(topics[name])["billing"] == (270, True, [producer_id])
        assert topics[name]["split"]["keys"] == split


def test_aborted_growing_and_windowed_topics_accuse_nobody(topics):
    ledger, carts, changelog = topics["ledger-txn"], topics["carts-grown"], topics["clickapp-counts-changelog"]
    assert (ledger["records"], ledger["keys"], ledger["abortedRecords"]) == (500, 186, 250)
    assert (ledger["verdict"], ledger["coverage"]["controlBatches"]) == ("one-producer", 30)
    assert (carts["verdict"], carts["keys"], carts["split"]["keys"]) == ("grown", 399, 231)
    assert [(step["from"], step["to"]) for step in carts["growth"]] == [(6, 9)]
    assert changelog["hashedPart"]["rule"] == "streams-window-changelog"
    assert changelog["producers"][0]["partitioners"][0] == "kafka-java"
    for topic in (ledger, carts, changelog):
        assert [w["stray"] for w in topic["writers"]] == [False]
        assert topic["compaction"] is None


def test_missed_deletes_are_told_from_keys_created_again(topics):
    profiles = topics["profiles-compacted"]
    assert (profiles["records"], profiles["keys"], profiles["split"]["keys"]) == (455, 406, 49)
    wanted = {"tombstones": 90, "deletedButLive": 39, "staleValues": 0, "recreated": 10, "undecided": 0}
    assert wanted.items() <= profiles["compaction"].items()
    assert [w["name"] for w in profiles["writers"] if w["stray"]] == ["gdpr-eraser"]


def test_the_repair_list_is_exactly_the_deleted_rows(keyroute, repo, tmp_path):
    with (repo / "tests/data/profiles-compacted.stale-keys.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["state"] == "deleted-but-live"]
    (tmp_path / "erased").write_text("".join(row["key"] + "\n" for row in rows))
    done = keyroute(
        "audit", DATA, "--topic", "profiles-*", "--erased", tmp_path / "erased", "--repair-list", tmp_path / "list"
    )
    listed = [json.loads(line) for line in (tmp_path / "list").read_text().splitlines()]
    assert sorted((e["key"], e["partition"]) for e in listed) == sorted(
        (r["key"], int(r["value_partition"])) for r in rows
    )
    assert all(bytes.fromhex(entry["keyHex"]).decode() == entry["key"] for entry in listed)
    assert "39 tombstones" in done.stderr


@pytest.mark.parametrize("held", [(0, 1, 2, 4, 5), (0, 1, 2, 3)])
def test_partitions_on_other_brokers_are_no_all_clear_and_give_no_repairs(audit, repo, tmp_path, held):
    folder = copy_of(repo, copy_of(repo, tmp_path / "data", "ledger-txn", held), "profiles-compacted", held)
    (tmp_path / "erased").write_text("user-1\n")
    repair = ("--topic", "*", "--erased", tmp_path / "erased", "--repair-list", tmp_path / "list")
    for topic in audit(folder, *repair, status=2)["topics"]:
        assert (topic["coverage"]["extent"], topic["partitions"]) == ("sample", 6)
        assert topic["severity"] != "ok"
    assert not (tmp_path / "list").exists()


def test_a_corrupt_topic_is_incomplete_and_the_rest_goes_on(audit, repo, tmp_path):
    folder = copy_of(repo, tmp_path, "ledger-txn", range(6))
    segments.write(folder / "empty-0", b"")
    log = next(folder.glob("ledger-txn-2/*.log"))
    data = bytearray(log.read_bytes())
    data[100] ^= 1
    log.chmod(0o600)
    log.write_bytes(data)
    ledger, empty = audit(folder, "--fail-on", "warning", status=1)["topics"]
    assert codes(ledger)["incomplete"] == "warning"
    assert ledger["summary"].startswith("incomplete")
    assert (empty["severity"], empty["records"]) == ("ok", 0)


def test_a_join_is_a_note_until_it_is_declared(audit, report):
    (note,) = report["findings"]
    assert (note["code"], note["severity"], note["topics"]) == ("not-co-partitioned", "note", ["customers", "orders"])
    assert (note["keys"], note["sharedKeys"]) == (254, 298)
    assert "publish the rows again" in note["fix"]
    audit(DATA, "--topic", "orders", "--topic", "customers", "--fail-on", "warning")
    declared = audit("--topic", "orders", "--join", "orders,customers", DATA, "--fail-on", "error", status=1)
    assert [(finding["severity"], finding["keys"]) for finding in declared["findings"]] == [("error", 254)]
    assert [topic["severity"] for topic in declared["topics"]] == ["error", "error"]
    (slip,) = audit(DATA, "--topic", "orders", "--topic", "customers", "--join", "ordrs,customers")["findings"][:1]
    assert (slip["code"], slip["fix"]) == ("join-unchecked", 'did you mean "orders"?')


def test_the_routing_file_is_held_against_the_records(audit, repo, tmp_path):
    for topic in ("orders", "customers", "ledger-txn", "payments-gzip"):
        copy_of(repo, tmp_path / "data", topic, range(6))
    declared = [{"name": "orders"}, {"name": "customers"}, {"name": "ledger-txn", "partitions": 4}, {"name": "gone"}]
    file = {
        "version": 1,
        "defaults": {"partitions": 6, "partitioner": "kafka-java"},
        "namespaces": [{"name": "shop", "topics": declared}],
        "joins": [{"topics": ["shop/orders", "customers"]}],
    }
    (tmp_path / "routing.json").write_text(json.dumps(file))
    report = audit(tmp_path / "data", "--file", tmp_path / "routing.json")
    found = {topic["topic"]: codes(topic) for topic in report["topics"]}
    assert found["orders"] == {}
    assert found["customers"] == {"partitioner-differs": "error"}
    assert found["ledger-txn"] == {"count-differs": "error"}
    assert found["payments-gzip"]["topic-undeclared"] == "note"
    assert codes(report) == {"not-co-partitioned": "error", "topic-missing": "warning"}


def test_analyze_names_the_writer_too(keyroute, topics):
    arguments = ("analyze", DATA, "--topic", "payments")
    assert 'Error: "billing" (producer id 1) sends keys to other partitions' in keyroute(*arguments).stdout
    by_id = json.loads(keyroute(*arguments, "--by", "producer-id", "--json").stdout)
    assert {w["name"]: w["stray"] for w in by_id["writers"]} == {"1": True, "2": False, "3": False, None: False}
    assert topics["payments"].keys() - by_id.keys() == {"severity", "summary", "drawing"}


def test_the_schema_describes_every_field_of_a_topic(topics, validator):
    assert topics["payments"].keys() == validator.schema["$defs"]["topic"]["properties"].keys()


def test_dumps_of_every_verdict_fit_the_schema(audit):
    report = audit("tests/data/verdicts")
    severities = {topic["topic"]: topic["severity"] for topic in report["topics"]}
    assert len({topic["verdict"] for topic in report["topics"]}) >= 5
    assert (severities["avro-ids"], severities["switch"], severities["tenant-events"]) == ("error", "error", "ok")


def test_an_empty_dump_may_be_a_failed_export(audit, tmp_path):
    (tmp_path / "orders.tsv").touch()
    (topic,) = audit(tmp_path / "orders.tsv")["topics"]
    assert codes(topic) == {"empty-dump": "note"}


def test_hiding_keys_changes_no_figure_or_cause(audit):
    dump = "tests/data/verdicts/avro-ids.kcat.tsv"
    shown, hidden = (audit(dump, *flags)["topics"][0] for flags in ([], ["--no-keys"]))
    assert hidden["headline"] == shown["headline"]
    assert shown["logicalKeys"]["beforeHex"] not in json.dumps(hidden)
    assert shown["hotKeys"][0]["keyHex"] not in json.dumps(hidden)


def test_the_page_stands_alone_and_shows_keys_only_when_asked(keyroute, tmp_path):
    page = tmp_path / "audit.html"
    for flags, shows_keys in [((), False), (("--show-keys",), True)]:
        keyroute("audit", DATA, "--topic", "payments", "--html", page, *flags)
        html = page.read_text()
        assert ("acct-" in html) == shows_keys
        assert "billing" in html
        assert html.count("<g>") == 12
        assert not any(sign in html for sign in ("<script", "src=", "href=", "url("))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--topic", "paymnts"], 'did you mean "payments"?'),
        (["--join", "orders"], "as in orders,customers"),
        (["--by", "source"], "header:NAME or producer-id"),
        (["--by", "header:Authorization"], "credential"),
        (["--fail-on", "ok"], "note, warning or error"),
        (["--html", "no/such/folder.html"], "folder that exists"),
    ],
)
def test_slips_are_named(keyroute, arguments, message):
    assert message in keyroute("audit", DATA, *arguments, status=2).stderr


@pytest.mark.parametrize("option", ["--html", "--repair-list"])
def test_an_output_never_replaces_a_dump(keyroute, tmp_path, option):
    (tmp_path / "a.tsv").write_text("0\tkey\n")
    assert "left alone" in keyroute("audit", option, tmp_path / "a.tsv", DATA, status=2).stderr
    assert (tmp_path / "a.tsv").read_text() == "0\tkey\n"


@pytest.mark.threads
@pytest.mark.parametrize("command", [("audit",), ("audit", "--json"), ("find", "--json", "--keys", "-")])
def test_the_output_is_the_same_on_any_number_of_threads(keyroute, repo, command):
    rows = (repo / "tests/data/profiles-compacted.stale-keys.tsv").read_text().splitlines()
    keys = "".join(row.split("\t")[0] + "\n" for row in rows)
    one, *others = (keyroute(*command, DATA, stdin=keys, env={"KEYROUTE_THREADS": n}).stdout for n in "127")
    assert "profiles-compacted" in one
    assert others == [one, one]


def test_plain_keys_that_look_like_base64_are_not_decoded(keyroute):
    rows = [{"topic": "t", "partition": n % 7 % 3, "offset": n, "key": f"user-{100_000 + n}"} for n in range(400)]
    report = json.loads(
        keyroute("analyze", "--json", "-", stdin=json.dumps([{**row, "value": "v"} for row in rows])).stdout
    )
    assert (report["keys"], report["split"]["keys"]) == (400, 0)


def test_a_key_that_sql_quoted_keeps_its_apostrophe(keyroute, tmp_path):
    (tmp_path / "t.tsv").write_text("0\tO'Brien\n1\tb\n")
    (tmp_path / "keys.txt").write_text("'O''Brien'\n")
    done = keyroute("find", tmp_path / "t.tsv", "--format", r"%p\t%k", "--keys", tmp_path / "keys.txt")
    assert "t, as O'Brien" in done.stdout
