# needs: java maven kcat kafka-python librdkafka
"""Real Java and librdkafka groups on a real broker: predicted from their description, and read back in every way."""

import contextlib
import json
import subprocess
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

import confluent_kafka
import pytest
from confluent_kafka.admin import AdminClient

from tests.conformance.assignors.groups import Member, check, holdings, offsets_table, options_for
from tests.conformance.jvm import java
from tests.envoy.envoy_harness import wait_until

RECORDS = {"grp-a": [90, 10, 25, 40, 5, 60, 15], "grp-b": [30, 70, 20], "grp-c": [50, 35]}
A, B, C = RECORDS
COMMITTED = 4
SHAPES = {
    "equal": [Member(name, (A, B, C)) for name in ("w-1", "w-10", "w-2")],
    # Java serves the static members first, and librdkafka does not.
    "mixed": [Member("z", (A, B), True), Member("a", (A, B, C)), Member("m", (A, C), True), Member("q", (B, C))],
}
CROWD = [Member(name, (C,), True) for name in ("s-2", "s-10", "s-1")]
STRATEGY, CLASSES = "partition.assignment.strategy", "org.apache.kafka.clients.consumer."
ON_BROKER = {
    "uniform": {"group.protocol": "consumer", "group.remote.assignor": "uniform"},
    "server-range": {"group.protocol": "consumer", "group.remote.assignor": "range"},
}
SETTINGS = {
    "java": {
        "range": {STRATEGY: CLASSES + "RangeAssignor"},
        "roundrobin": {STRATEGY: CLASSES + "RoundRobinAssignor"},
        "sticky": {STRATEGY: CLASSES + "StickyAssignor"},
        "cooperative-sticky": {STRATEGY: CLASSES + "CooperativeStickyAssignor"},
        **ON_BROKER,
    },
    "librdkafka": {
        "librdkafka-range": {STRATEGY: "range"},
        "librdkafka-roundrobin": {STRATEGY: "roundrobin"},
        "cooperative-sticky": {STRATEGY: "cooperative-sticky"},
        **ON_BROKER,
    },
}


@dataclass
class Group:
    name: str
    client: str
    assignor: str
    members: list

    @property
    def records(self):
        return {topic: RECORDS[topic] for member in self.members for topic in member.topics}

    def settings(self, address, member):
        common = {
            "bootstrap.servers": address,
            "group.id": self.name,
            "client.id": member.name,
            "enable.auto.commit": "false",
        }
        static = {"group.instance.id": member.name} if member.static else {}
        return {**common, **static, **SETTINGS[self.client][self.assignor], "fetch.min.bytes": "1000000"}


GROUPS = [
    Group(f"{client}.{assignor}.{shape}", client, assignor, members)
    for client, assignors in SETTINGS.items()
    for assignor in assignors
    for shape, members in SHAPES.items()
] + [Group("java.crowd", "java", "range", CROWD), Group("librdkafka.crowd", "librdkafka", "librdkafka-range", CROWD)]
each_group = pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.name)


def key_at(partition, number):
    """No part of it tells its partition."""
    return f"{zlib.crc32(bytes([partition, number])):x}"


def fill_topics(broker):
    broker.create_topics({topic: len(counts) for topic, counts in RECORDS.items()})
    producer = confluent_kafka.Producer({"bootstrap.servers": broker.address})
    for topic, counts in RECORDS.items():
        for partition, count in enumerate(counts):
            for number in range(count):
                producer.produce(topic, b"value", key_at(partition, number), partition=partition)
    assert producer.flush(60) == 0


def commit_for(admin, name, records):
    offsets = [
        confluent_kafka.TopicPartition(topic, at, COMMITTED)
        for topic, counts in records.items()
        for at in range(len(counts))
    ]
    request = confluent_kafka.ConsumerGroupTopicPartitions(name, offsets)

    def is_committed():
        answer = admin.alter_consumer_group_offsets([request], request_timeout=120)[name].result()
        return not any(at.error for at in answer.topic_partitions)

    wait_until(is_committed, "the coordinator to load")


def settled_assignment(admin, group):
    """By client id. Nothing until every member has joined and every partition has an owner."""
    described = admin.describe_consumer_groups([group.name], request_timeout=60)[group.name].result()
    held = {
        member.client_id: sorted((at.topic, at.partition) for at in member.assignment.topic_partitions)
        for member in described.members
    }
    whole = len(held) == len(group.members) and sum(map(len, held.values())) == sum(map(len, group.records.values()))
    return held if whole and described.state == confluent_kafka.ConsumerGroupState.STABLE else None


@pytest.fixture(scope="module")
def real(broker):
    """Each group's assignment, while its members run."""
    fill_topics(broker)
    admin = AdminClient({"bootstrap.servers": broker.address})
    commit_for(admin, "stopped", RECORDS)
    consumers = []
    with contextlib.ExitStack() as stack:
        command = java(broker.classpath, Path(__file__).with_name("Consume.java"))
        jvm = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1))
        stack.callback(jvm.kill)
        for group in GROUPS:
            commit_for(admin, group.name, group.records)
            for member in group.members:
                settings = group.settings(broker.address, member)
                if group.client == "java":
                    print(
                        ",".join(member.topics),
                        *(f"{name}={value}" for name, value in settings.items()),
                        file=jvm.stdin,
                    )
                else:
                    consumers.append(confluent_kafka.Consumer({**settings, "max.poll.interval.ms": 1_800_000}))
                    stack.callback(consumers[-1].close)
                    consumers[-1].subscribe(list(member.topics))
        deadline, before, now = time.monotonic() + 400, None, {}
        while before != now or not all(now.values()):
            assert time.monotonic() < deadline, [name for name, held in now.items() if not held]
            for _ in range(20):
                time.sleep(0.2)
                for consumer in consumers:
                    consumer.consume(1000, 0)
            before, now = now, {group.name: settled_assignment(admin, group) for group in GROUPS}
        yield now


@pytest.fixture(scope="module")
def tables(broker, real, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, options in {"offsets": (), "members": ("--members", "--verbose"), "state": ("--state",)}.items():
        printed = broker.tool(
            "consumer.group.ConsumerGroupCommand", "--describe", "--all-groups", "--timeout", 60_000, *options
        )
        (folder / f"{name}.txt").write_bytes(printed)
    (folder / "sizes.txt").write_bytes(broker.tool("LogDirsCommand", "--describe"))
    return folder


@pytest.fixture(scope="module")
def newer_librdkafka(tmp_path_factory):
    """The environment in which keyroute loads the library of confluent-kafka, which knows KIP-848."""
    bundled = Path(confluent_kafka.__file__).parent.with_name("confluent_kafka.libs")
    folder = tmp_path_factory.mktemp("librdkafka")
    (folder / "librdkafka.so.1").symlink_to(next(bundled.glob("librdkafka*")))
    return {"LD_LIBRARY_PATH": f"{folder}:{bundled}"}


def check_reading(answer, group, held):
    assert (answer["basis"], answer["assignor"]) == ("observed", group.assignor.removeprefix("librdkafka-"))
    assert answer["verdict"] in ("even", "uneven")
    assert holdings(answer) == held
    for member in answer["members"]:
        counts = [RECORDS[topic][at] for topic, at in held[member["name"]]]
        assert (member["records"], member["lag"]) == (sum(counts), sum(counts) - COMMITTED * len(counts))


@each_group
def test_the_group_is_as_predicted(keyroute, real, group):
    done = keyroute(
        "assign",
        "-",
        "--json",
        "--assignor",
        group.assignor,
        *options_for(group.members),
        stdin=offsets_table(group.records),
    )
    check(json.loads(done.stdout), real[group.name], group.records)


@each_group
def test_kafkas_tables_are_read(keyroute, real, tables, group):
    answer = json.loads(keyroute("assign", tables, "--group", group.name, "--json").stdout)
    check_reading(answer, group, real[group.name])
    assert all((member["bytes"] > 0) != member["idle"] for member in answer["members"])


@each_group
def test_the_group_is_read_live_and_left_alone(keyroute, broker, real, newer_librdkafka, group):
    environment = newer_librdkafka if group.assignor in ON_BROKER else {}
    done = keyroute("assign", "-b", broker.address, "--group", group.name, "--json", env=environment)
    check_reading(json.loads(done.stdout), group, real[group.name])


def test_a_live_group_without_members_has_its_lag(keyroute, broker, real):
    answer = json.loads(keyroute("assign", "-b", broker.address, "--group", "stopped", "--json").stdout)
    counts = [count for topic in RECORDS.values() for count in topic]
    assert (answer["verdict"], answer["unowned"]["lag"]) == ("no-members", sum(counts) - COMMITTED * len(counts))
    assert 'did you mean "stopped"' in keyroute("assign", "-b", broker.address, "--group", "stoped", status=2).stderr


def test_a_live_what_if_places_the_clusters_keys(keyroute, broker, real):
    options = ("--group", "java.crowd", "--to-partitions", 3, "-p", "kafka-java", "--json")
    after = json.loads(keyroute("assign", "-b", broker.address, *options).stdout)["after"]
    keys = "\n".join(key_at(partition, number) for partition, count in enumerate(RECORDS[C]) for number in range(count))
    placed = [
        json.loads(line)["partition"]
        for line in keyroute("partition", "-n", 3, "-p", "kafka-java", "--json", stdin=keys).stdout.splitlines()
    ]
    assert [member["records"] for member in after["members"]] == [placed.count(at) for at in range(3)]


def test_the_systems_librdkafka_reads_a_group_of_kip_848_or_says_why_not(keyroute, broker, real):
    done = keyroute("assign", "-b", broker.address, "--group", "java.uniform.equal", "--json", status=None)
    assert "KIP-848" in done.stderr or holdings(json.loads(done.stdout)) == real["java.uniform.equal"]


def test_an_audit_finds_the_idle_members(keyroute, broker, real, newer_librdkafka):
    answer = json.loads(
        keyroute("audit", "-b", broker.address, "--topic", "grp-*", "--json", env=newer_librdkafka).stdout
    )
    idle = {finding["group"] for finding in answer["findings"] if finding["code"] == "idle-members"}
    assert idle == {name for name, held in real.items() if not all(held.values())} >= {"java.crowd", "librdkafka.crowd"}
