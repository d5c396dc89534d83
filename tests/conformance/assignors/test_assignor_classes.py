# needs: java maven
"""Kafka's own assignor classes on a thousand seeded groups, each with a history of members that come and go."""

import json
import random
from pathlib import Path

import pytest

from tests.conformance.assignors.groups import Member, check, offsets_table, options_for
from tests.conformance.broker import broker_classpath
from tests.conformance.jvm import check_output, java

GROUPS = 1000
# As text, 10 sorts before 2, and Java puts a character beyond U+FFFF before U+FF5E.
NAMES = [f"{stem}{number}" for stem in ("w-", "W", "pod_") for number in (1, 2, 3, 10, 11, 20)] + [
    "\uff5e",
    "\U0001f600",
]
TOPICS = ["orders", "Orders", "orders.eu", "orders-2", "t10", "t2"]


def seeded_group(seed):
    draw = random.Random(seed)
    records = {
        topic: [int(100 * draw.paretovariate(1.5)) for _ in range(draw.randint(1, draw.choice((4, 24))))]
        for topic in draw.sample(TOPICS, draw.randint(1, 5))
    }
    unequal, static = draw.random() < 0.5, draw.choice((0, 0.5, 1))
    everyone = [
        Member(
            name,
            tuple(draw.sample(list(records), draw.randint(1, len(records))) if unequal else records),
            draw.random() < static,
        )
        for name in draw.sample(NAMES, draw.randint(1, 14))
    ]
    history = [draw.sample(everyone, draw.randint(1, len(everyone))) for _ in range(draw.randint(1, 5))]
    # The first name hashes to the least integer, which has no absolute value.
    return f"group-\u00e9{draw.random()}" if seed else "polygenelubricants", records, history


def job(name, records, history):
    def word(member):  # A static member's id must not decide its place.
        identity = f"{member.name[::-1]}#:{member.name}" if member.static else f"{member.name}:"
        return f"{identity}:{','.join(member.topics)}"

    topics = " ".join(f"{topic}={len(counts)}" for topic, counts in records.items())
    return "\t".join([name, topics, *(" ".join(map(word, members)) for members in history)]) + "\n"


@pytest.fixture(scope="module")
def cases():
    groups = [seeded_group(seed) for seed in range(GROUPS)]
    jobs = "".join(job(*group) for group in groups).encode()
    printed = check_output(java(broker_classpath(), Path(__file__).with_name("Assign.java")), input=jobs)
    return list(zip(groups, map(json.loads, printed.splitlines()), strict=True))


@pytest.mark.parametrize(
    "assignors", [("range", "roundrobin"), ("sticky", "cooperative-sticky"), ("uniform", "server-range")], ids="+".join
)
def test_kafkas_classes_give_what_is_predicted(keyroute, cases, assignors):
    for (name, records, history), results in cases:
        options = (
            "--group",
            name,
            "--assignor",
            assignors[0],
            "--to-assignor",
            assignors[1],
            *options_for(history[-1]),
        )
        answer = json.loads(keyroute("assign", "-", "--json", *options, stdin=offsets_table(records)).stdout)
        assert answer["offsetsPartition"] == results["offsetsPartition"]
        for assignor, predicted in zip(assignors, (answer, answer["after"]), strict=True):
            real = {
                member[-2::-1] if member.endswith("#") else member: sorted(map(tuple, held))
                for member, held in results[assignor].items()
            }
            check(predicted, real, records)
