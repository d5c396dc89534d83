"""librdkafka's producer and its mock cluster, which listens on loopback."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_size_t, c_ssize_t, c_void_p

FETCH, LIST_OFFSETS = 1, 2
TOPIC_AUTHORIZATION_FAILED = 29


@functools.cache
def library():
    return ctypes.CDLL("librdkafka.so.1")


def call(name, *arguments, returns=c_int):
    function = library()[f"rd_kafka_{name}"]
    function.restype = returns
    result = function(*(each.encode() if isinstance(each, str) else each for each in arguments))
    return c_void_p(result) if returns is c_void_p else result


class Producer:
    def __init__(self, settings):
        conf, error = call("conf_new", returns=c_void_p), ctypes.create_string_buffer(512)
        for name, value in {"log_level": "0", **settings}.items():
            assert call("conf_set", conf, name, str(value), error, c_size_t(512)) == 0, error.value
        self.handle = call("new", 0, conf, error, c_size_t(512), returns=c_void_p)
        assert self.handle, error.value

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.flush()
        call("destroy", self.handle)

    def flush(self):
        assert call("flush", self.handle, 60_000) == 0

    def send(self, topic, key, value=b"v", partition=-1, headers=None):
        """A key or a value of None is null."""
        # The numbers are the tags of `rd_kafka_producev`; flag 6 copies the value, and waits for room.
        fields = [1, topic, 3, partition, 7, 6, 4, value, c_size_t(len(value or "")), 5, key, c_size_t(len(key or ""))]
        for name, text in (headers or {}).items():
            fields += [9, name, text, c_ssize_t(len(text))]
        assert call("producev", self.handle, *fields, 0) == 0


class MockCluster:
    def __init__(self, brokers=3):
        self.owner = Producer({})
        self.handle = call("mock_cluster_new", self.owner.handle, brokers, returns=c_void_p)
        self.address = call("mock_cluster_bootstraps", self.handle, returns=c_char_p).decode()
        self.brokers = brokers

    def __enter__(self):
        return self

    def __exit__(self, *_):
        call("mock_cluster_destroy", self.handle)
        self.owner.__exit__()

    def do(self, name, *arguments):
        """One of the `rd_kafka_mock_` functions."""
        call(f"mock_{name}", self.handle, *arguments)

    def create(self, topic, partitions):
        """Broker 1 leads partition 0, and so on in turn."""
        self.do("topic_create", topic, partitions, 1)
        for partition in range(partitions):
            self.do("partition_set_leader", topic, partition, 1 + partition % self.brokers)

    def producer(self, **settings):
        named = {name.replace("_", "."): value for name, value in settings.items()}
        return Producer({"bootstrap.servers": self.address, "partitioner": "murmur2_random", **named})
