"""Which client, under which setting, must behave as which of keyroute's partitioners; and the keys that they send."""

import json
import random
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.kafka.drivers import JAVA_VERSIONS

VECTORS = Path(__file__).parents[2] / "data/vectors"
JAVA_CLASS = "partitioner.class=org.apache.kafka.clients.producer."
# With one record to a batch, sticky partitioners move on at every record.
JAVA = "batch.size=1"


@dataclass(frozen=True)
class Case:
    partitioner: str
    driver: str
    setting: str

    def __str__(self):
        return f"{self.partitioner}-{self.driver}" if self.driver in JAVA_VERSIONS else self.partitioner


HASHING = [
    *(Case("kafka-java", version, JAVA) for version in JAVA_VERSIONS),
    Case("librdkafka-crc32", "python", "librdkafka"),
    Case("librdkafka-murmur2", "python", "librdkafka murmur2_random"),
    Case("librdkafka-fnv1a", "python", "librdkafka fnv1a_random"),
    Case("librdkafka-crc32-consistent", "python", "librdkafka consistent"),
    Case("librdkafka-murmur2-consistent", "python", "librdkafka murmur2"),
    Case("librdkafka-fnv1a-consistent", "python", "librdkafka fnv1a"),
    Case("sarama", "go", "sarama"),
    Case("sarama-reference", "go", "sarama NewReferenceHashPartitioner"),
    Case("sarama-crc32", "go", "sarama NewConsistentCRCHashPartitioner"),
    Case("sarama-crc32-signed", "go", "sarama NewCustomHashPartitioner"),
    Case("sarama-murmur2", "go", "sarama NewMurmur2Partitioner"),
    Case("kafka-go-hash", "go", "kafka-go Hash"),
    Case("kafka-go-reference", "go", "kafka-go ReferenceHash"),
    Case("kafka-go-crc32", "go", "kafka-go CRC32Balancer"),
    Case("kafka-go-murmur2", "go", "kafka-go Murmur2Balancer"),
    Case("kafka-go-crc32-consistent", "go", "kafka-go CRC32Balancer Consistent"),
    Case("kafka-go-murmur2-consistent", "go", "kafka-go Murmur2Balancer Consistent"),
    Case("franz-go", "go", "franz-go"),
    Case("franz-go-fnv1a", "go", "franz-go SaramaCompatHasher"),
    Case("franz-go-crc32", "go", "franz-go SaramaHasher"),
    Case("kafkajs", "node", "default"),
    Case("kafkajs-legacy", "node", "LegacyPartitioner"),
    Case("kafka-python", "python", "kafka-python"),
    Case("aiokafka", "python", "aiokafka"),
]
IGNORING_KEYS = [
    Case("kafka-java-round-robin", "4.4.0", f"{JAVA} {JAVA_CLASS}RoundRobinPartitioner"),
    Case("kafka-java-uniform-sticky", "3.9.1", f"{JAVA} {JAVA_CLASS}UniformStickyPartitioner"),
    Case("librdkafka-random", "python", "librdkafka random"),
    Case("kafka-go-round-robin", "go", "kafka-go"),
]
CASES = HASHING + IGNORING_KEYS

# Neither is a power of two, at which clients that treat the hash's top bit differently would agree.
PARTITIONS = {"text": 12, "bytes": 7}
# Sent this often, a key that is not hashed lands on several partitions.
REPEATS = 30


def vector_keys(name):
    rows = (VECTORS / name).read_text().splitlines()[1:]
    return sorted({bytes.fromhex(row.split("\t")[0]) for row in rows})


def text_keys(count=200, seed=1):
    source = random.Random(seed)
    shapes = (
        lambda: f"order-{source.randrange(10**9)}",
        lambda: str(uuid.UUID(int=source.getrandbits(128), version=4)),
        lambda: f" {source.choice(('Zoë', '東京', '🚚'))}/{source.randrange(10**6)} ",
        lambda: json.dumps({"id": source.randrange(10**6)}),
    )
    return [shapes[index % len(shapes)]().encode() for index in range(count)]


KEYS = {
    "text": [*text_keys(), *[None, b"", b"again"] * REPEATS],
    # The vectors have every short length, and keys made to hash to 0x80000000 and the like.
    "bytes": [*vector_keys("kafka-keys.tsv"), b"null", b"a\tb\r\nc", bytes(range(256)), *[None, b"", b"\0"] * REPEATS],
}
