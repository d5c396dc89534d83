# needs: java maven node erlang rust
"""The partitioners of rarer Kafka producers, run from their released packages. No broker is needed.

A driver takes the partitioner and the count as arguments, and one key in hex a line. It prints one partition a line.
"""

import functools
import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.conformance.jvm import CACHE, check_output, java, maven_classpath
from tests.conformance.kafka.cases import text_keys, vector_keys

HERE = Path(__file__).parent
# The lowest int and 0 are the hash codes of the last two, which some clients treat apart.
TEXT = [*text_keys(), *(b"k" * length for length in range(40)), b"polygenelubricants", b"f5a5a608"]
BYTES = [*TEXT, *vector_keys("kafka-keys.tsv"), bytes(range(256))]
# The Java SDK reads the last one to three bytes of a key as signed, unlike lookup3 itself.
ASCII_AT_THE_END = [key for key in TEXT if key[-3:].isascii()]


@functools.cache
def node():
    folder = shutil.copytree(HERE / "node", CACHE / "conformance/libraries-node", dirs_exist_ok=True)
    check_output(["npm", "ci", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"], cwd=folder)
    return ["node", folder / "place.mjs"]


@functools.cache
def jvm():
    coordinates = ("org.springframework.cloud:spring-cloud-stream:4.3.0", "com.azure:azure-messaging-eventhubs:5.20.3")
    return java(maven_classpath(HERE / "java.lock", *coordinates), HERE / "Place.java")


@functools.cache
def python():
    folder = CACHE / "conformance/pykafka"
    options = ("--no-deps", "--require-hashes", "--upgrade", "--target", folder)
    check_output([sys.executable, "-m", "pip", "install", *options, "--requirement", HERE / "pykafka.txt"])
    return [sys.executable, HERE / "place.py", folder]


@functools.cache
def rust():
    folder = CACHE / "conformance/libraries-rust"
    check_output(["cargo", "build", "--locked", "--target-dir", folder], cwd=HERE / "rust")
    return [folder / "debug/place"]


def erlang():
    return ["escript", HERE / "place.escript"]


DRIVERS = {
    "spring-cloud-stream": (jvm, TEXT),
    "azure-event-hubs": (jvm, ASCII_AT_THE_END),
    "platformatic": (node, BYTES),
    "platformatic-compatibility": (node, BYTES),
    "kafka-node": (node, TEXT),
    "pykafka": (python, BYTES),
    "kafka-rust": (rust, [key for key in BYTES if key]),
    "brod": (erlang, BYTES),
}


@pytest.mark.parametrize("partitions", [7, 1000])
@pytest.mark.parametrize("partitioner", DRIVERS)
def test_partition_predicts_every_key(keyroute, partitioner, partitions):
    driver, keys = DRIVERS[partitioner]
    keys = [key.hex() for key in keys]
    printed = check_output([*driver(), partitioner, partitions], input="".join(f"{key}\n" for key in keys).encode())
    done = keyroute("partition", "-n", partitions, "-p", partitioner, "--key-format", "hex", "--json", *keys)
    assert [json.loads(line)["partition"] for line in done.stdout.splitlines()] == list(map(int, printed.split()))
