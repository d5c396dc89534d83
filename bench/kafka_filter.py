# needs: envoy java maven kcat kafka-python
"""The Kafka filter's cost before a real broker, beside plain tcp_proxy.

Each variant is what `keyroute export envoy --protocol kafka` prints, in an Envoy of its own with one worker. kcat
produces keyed JSON records of about 165 bytes to six partitions, with murmur2, so that every record is placed and none
is refused. The variants take turns for several rounds, and medians are shown. Throughput on few cores also depends on
kcat and the broker, so the CPU time that the proxy itself used is shown too. Every record must be counted.

Then ten million records go through each mode, and Envoy's resident memory is read along the way. Last, a stand-in
broker describes new topics one by one. Linux only.
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.conformance.filter.cluster import running_cluster
from tests.envoy.envoy_harness import Envoy, export_envoy
from tests.envoy.kafka_harness import outcomes, settled_outcomes
from tests.envoy.stand_in_broker import Producer, StandInBroker

ENVOY, KEYROUTE, FILTER = (os.environ[f"KEYROUTE_{name}"] for name in ("ENVOY", "BIN", "KAFKA_FILTER"))
BARE, MODES, OLD = "tcp_proxy", ("audit", "enforce"), "old_"
RECORDS = 500_000


def write_records(path: Path) -> None:
    rng = random.Random(1)
    with path.open("w") as file:
        for number in range(RECORDS):
            order = {"order": number, "item": f"{rng.getrandbits(128):032x}", "cents": rng.randrange(100_000)}
            order |= {"currency": "EUR", "status": rng.choice(["created", "paid", "shipped"]), "channel": "web"}
            file.write(f"customer-{rng.randrange(1_000_000)}\t{json.dumps(order)}\n")


def configuration(cluster: Any, folder: Path, variant: str, baseline: Path | None) -> str:
    routing = folder / "routing.json"
    mode = "audit" if variant == BARE else variant.removeprefix(OLD)
    built = (KEYROUTE, FILTER)
    if baseline and variant.startswith(OLD):
        built = (str(baseline / "bin/keyroute"), str(baseline / "share/keyroute" / Path(FILTER).name))
    routing.write_text(json.dumps({"version": 1, "kafkaFilter": {"topics": {"orders": {"mode": mode}}}}))
    config = yaml.safe_load(cluster.exported(*built, routing, listener=variant.upper()))
    if variant == BARE:
        del config["static_resources"]["listeners"][0]["filter_chains"][0]["filters"][0]
    return json.dumps(config)


def produce(envoy: Envoy, records: Path, codec: str) -> tuple[float, float]:
    """Records a second, and the proxy's CPU nanoseconds for each."""
    placed = outcomes(envoy)["placed"]
    command = ["kcat", "-P", "-b", envoy.address, "-t", "orders", "-K", "\t", "-z", codec, "-l", str(records)]
    began, cpu = time.monotonic(), envoy.cpu_seconds()
    subprocess.run([*command, "-X", "partitioner=murmur2_random"], check=True, timeout=600)
    measured = RECORDS / (time.monotonic() - began), (envoy.cpu_seconds() - cpu) * 1e9 / RECORDS
    if envoy.stats("^wasm.*active") and settled_outcomes(envoy, placed + RECORDS) != {"placed": placed + RECORDS}:
        sys.exit(f"the filter counted {outcomes(envoy)}")
    return measured


def compare(proxies: dict[str, Envoy], records: Path, codec: str, rounds: int) -> None:
    runs = [{name: produce(envoy, records, codec) for name, envoy in proxies.items()} for _ in range(rounds + 1)][1:]
    rate, cpu = ({name: statistics.median(run[name][at] for run in runs) for name in proxies} for at in (0, 1))
    for name in proxies:
        print(f"{codec:6} {name:11} {rate[name]:10,.0f} {rate[name] / rate[BARE]:8.0%}", end=" ")
        print(f"{cpu[name]:10.0f} ns {cpu[name] / cpu[BARE]:8.1f}", flush=True)


def watch_memory(name: str, envoy: Envoy, records: Path, total: int) -> None:
    readings = [envoy.resident_mib()]
    for turn in range(total // RECORDS):
        produce(envoy, records, ("lz4", "zstd", "snappy", "none")[turn % 4])
        readings.append(envoy.resident_mib())
    print(f"{name}: resident memory over {total:,} more records: {readings[0]:.1f} MiB before,", end=" ")
    print(f"{readings[len(readings) // 2]:.1f} halfway, {readings[-1]:.1f} after, {max(readings):.1f} at most")


def learn_topics(folder: Path, count: int) -> None:
    (routing := folder / "routing.json").write_text('{"version": 1}')
    with StandInBroker() as broker:
        text = export_envoy(KEYROUTE, routing, FILTER, [broker.address], "--protocol", "kafka")
        with Envoy(ENVOY, text, workers=1) as envoy, Producer(envoy, broker) as client:
            cpu = envoy.cpu_seconds()
            for number in range(count):
                broker.make(f"topic-{number}", 6)
                client.ask_about(f"topic-{number}")
            print(f"learning {count:,} topics one by one: {envoy.cpu_seconds() - cpu:.2f} s of the proxy's CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="after one that warms up")
    parser.add_argument("--codecs", nargs="+", default=["none", "lz4", "zstd"])
    parser.add_argument("--records", type=int, default=10_000_000, help="for the memory test")
    parser.add_argument("--baseline", type=Path, help="the install tree of another build, to time beside this one")
    options = parser.parse_args()
    variants = [BARE, *MODES, *(OLD + mode for mode in MODES if options.baseline)]

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        records = folder / "records.tsv"
        write_records(records)
        cluster = stack.enter_context(running_cluster(folder, [name.upper() for name in variants]))
        cluster.set_partitions(6, "orders")
        proxies = {
            name: stack.enter_context(Envoy(ENVOY, configuration(cluster, folder, name, options.baseline), workers=1))
            for name in variants
        }
        print(f"{'':18} {'records/s':>10} {'of bare':>8} {'CPU a record':>13} {'of bare':>8}")
        for codec in options.codecs:
            compare(proxies, records, codec, options.rounds)
        print("targets: 95% of the throughput, and at most twice the CPU without compression")
        for name in MODES:
            watch_memory(name, proxies[name], records, options.records)
        for count in (500, 5000):
            learn_topics(folder, count)
    print(f"module size: {Path(FILTER).stat().st_size / 1000:.0f} KB (target 600)")


if __name__ == "__main__":
    main()
