"""A group as both suites describe it, and the two ways in which keyroute's answer is held against a real one."""

from dataclasses import dataclass

EXACT = ("range", "roundrobin", "librdkafka-range", "librdkafka-roundrobin")


@dataclass(frozen=True)
class Member:
    name: str
    topics: tuple
    static: bool = False


def options_for(members):
    flags = (
        ("--static-member" if each.static else "--member", f"{each.name}={','.join(each.topics)}") for each in members
    )
    return [word for flag in flags for word in flag]


def offsets_table(records):
    """`records` has a list of counts for each topic."""
    return "".join(f"{topic}:{at}:{count}\n" for topic, counts in records.items() for at, count in enumerate(counts))


def holdings(answer):
    return {
        member["name"]: sorted((topic, at) for topic, partitions in member["partitions"].items() for at in partitions)
        for member in answer["members"]
    }


def check(answer, real, records):
    """`real` has each member's sorted (topic, partition) pairs."""
    if answer["assignor"] in EXACT:
        assert holdings(answer) == real
        return
    assert (answer["basis"], answer["measure"]) == ("bounded", "records")
    loads = {name: sum(records[topic][at] for topic, at in held) for name, held in real.items()}
    figures = [
        (max(loads.values()), answer["busiest"]),
        (sum(not held for held in real.values()), answer["idleMembers"]),
    ]
    for member in answer["members"]:
        figures += [(len(real[member["name"]]), member["partitionCount"]), (loads[member["name"]], member["load"])]
    for figure, bounds in figures:
        assert bounds["least"] <= figure <= bounds["most"], (answer["assignor"], real)
