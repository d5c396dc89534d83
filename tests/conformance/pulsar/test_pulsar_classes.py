"""Seeded decisions and resolutions of the released broker's own classes."""

import itertools
import json

from tests.conformance.jvm import check_output, java
from tests.conformance.pulsar.standalone import HERE, broker_classpath

CASES = 10_000
INVARIANTS = 20
BLOCKED = {"max_segments", "max_dag_depth", "max_entry_buckets", "unsplittable"}
SPLIT = {"consumer-count", "msgRateIn", "byteRateIn", "msgRateOut", "byteRateOut"}


def oracle(kind):
    lines = check_output(java(broker_classpath(), HERE / "Oracle.java", kind, CASES)).decode().splitlines()
    assert len(lines) == CASES
    return [json.loads(line) for line in lines]


def test_decisions(keyroute):
    reasons = set()
    for case in oracle("decide"):
        expected = case.pop("decision")
        assert json.loads(keyroute("policy", "decide", "-", "--json", stdin=json.dumps(case)).stdout) == expected, case
        reasons.add(expected["reason"])
    assert reasons == {None, "cold", "at-max-segments", "below-split-rate-floor"} | SPLIT | BLOCKED


def test_resolutions(keyroute):
    violations = set()
    for broker, group in itertools.groupby(oracle("resolve"), key=lambda case: case["broker"]):
        cases = list(group)
        namespaces = [
            {
                "name": f"t/n{number}",
                "autoScale": case["namespace"],
                "topics": [{"name": "x", "segments": 1, "autoScale": case["topic"]}],
            }
            for number, case in enumerate(cases)
        ]
        file = {
            "version": 1,
            "autoScaleRules": "pulsar-5.0",
            "defaults": {"autoScale": broker},
            "namespaces": namespaces,
        }
        survey = json.loads(keyroute("policy", "survey", "-", "--json", stdin=json.dumps(file), status=None).stdout)
        for case, ours in zip(cases, survey["topics"], strict=True):
            if "violation" in case:
                assert [violation["message"] for violation in ours["violations"][:1]] == [case["violation"]], case
                violations.add(case["violation"])
            else:
                assert (ours["valid"], ours["effective"]) == (True, case["effective"]), case
    assert len(violations) == INVARIANTS
