# needs: kafka-python
"""The whole of `keyroute assign` on 10,000 partitions and 1,000 members, beside kafka-python's assignors alone.

The group reads 10 topics of 1,000 partitions, or 1,000 topics of 10, with a heavy-tailed load. keyroute starts, reads
the table of `kafka-consumer-groups --describe`, finds the causes, searches for a change that evens the load, works out
a what-if under the named assignor and prints its JSON. The peer only assigns, in this process. Where the result is
exact, the two must agree. The best of five runs is shown, in processor time.
"""

import json
import os
import random
import resource
import subprocess
import time
from types import SimpleNamespace
from typing import Any

from kafka.coordinator.assignors.range import RangePartitionAssignor
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor

KEYROUTE = os.environ.get("KEYROUTE_BIN", "build/dist/bin/keyroute")
MEMBERS = [f"worker-{number:04}" for number in range(1000)]
PARTITIONS = 10_000
RUNS = 5
PEERS = {"range": RangePartitionAssignor, "roundrobin": RoundRobinPartitionAssignor, "cooperative-sticky": None}


def describe_table(topics: list[str]) -> str:
    """As round robin deals them."""
    draw = random.Random(1)
    rows = ["GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n"]
    for number in range(PARTITIONS):
        topic, partition = divmod(number, PARTITIONS // len(topics))
        end, member = int(1000 * draw.paretovariate(1.5)), MEMBERS[number % len(MEMBERS)]
        rows.append(f"g {topics[topic]} {partition} 0 {end} {end} {member}-id /10.0.0.1 {member}\n")
    return "".join(rows)


def run_keyroute(table: str, assignor: str) -> tuple[float, Any]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [KEYROUTE, "assign", "-", "--to-assignor", assignor, "--json"]
    done = subprocess.run(command, input=table, capture_output=True, text=True, check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return seconds, {member["name"]: member["partitions"] for member in json.loads(done.stdout)["after"]["members"]}


def run_peer(peer: Any, topics: list[str]) -> tuple[float, Any]:
    cluster = SimpleNamespace(partitions_for_topic=lambda _: set(range(PARTITIONS // len(topics))))
    members = [
        SimpleNamespace(member_id=name, group_instance_id=None, metadata=SimpleNamespace(topics=topics))
        for name in MEMBERS
    ]
    start = time.process_time()
    assigned = peer().assign(cluster, members)
    seconds = time.process_time() - start
    return seconds, {
        name: {topic: list(held) for topic, held in each.assigned_partitions if held} for name, each in assigned.items()
    }


def main() -> None:
    print(f"{'topics':>6}  {'what-if':<18}  {'keyroute':>8}  {'kafka-python':>12}")
    for count in (10, 1000):
        topics = [f"topic-{number:04}" for number in range(count)]
        table = describe_table(topics)
        for assignor, peer in PEERS.items():
            ours = [run_keyroute(table, assignor) for _ in range(RUNS)]
            theirs = [run_peer(peer, topics) for _ in range(RUNS if peer else 0)]
            if theirs and theirs[0][1] != ours[0][1]:
                raise SystemExit(f"the two disagree on {assignor}")
            peer_time = f"{min(seconds for seconds, _ in theirs):.3f} s" if theirs else ""
            print(f"{count:>6}  {assignor:<18}  {min(seconds for seconds, _ in ours):.3f} s   {peer_time:>12}")


if __name__ == "__main__":
    main()
