"""The released broker beside `serve`, `route`, `import`, `policy survey` and `simulate`."""

import bisect
import json
import time
from dataclasses import dataclass, field

from tests.conformance.pulsar.standalone import CREDENTIAL, PACE, request
from tests.server.serve_harness import ADMIN_TOKEN, Serve

T = "scalable/api/prod/carts"
P = "namespaces/api/prod/scalableTopicAutoScalePolicy"
# Each step is a method, a path and a body. Where `serve` differs on purpose, the broker's status and its own follow.
SCRIPT = [
    ("GET", "scalable/api/prod", None),
    ("GET", P, None, 200, 204),
    ("POST", P, {"enabled": False, "rebucketCooldownSeconds": 30}),
    ("GET", P, None),
    ("PUT", f"{T}?numInitialSegments=0", None),
    ("PUT", f"{T}?numInitialSegments=2", {"team": "web"}),
    ("PUT", T, None),
    ("GET", T, None),
    ("GET", "scalable/api/prod?property=team=web", None),
    ("GET", "scalable/api/prod?property=team=app", None),
    ("GET", "scalable/api/nowhere", None),
    ("POST", f"{T}/rebucket/0?bucketCount=7", None),
    ("POST", f"{T}/rebucket/0?bucketCount=3", None),
    ("POST", f"{T}/rebucket/2?bucketCount=7", None),
    ("POST", f"{T}/rebucket/2?bucketCount=9", None),
    ("POST", f"{T}/rebucket/2", None),
    ("POST", f"{T}/rebucket/99?bucketCount=2", None),
    ("POST", f"{T}/rebucket/2?bucketCount=many", None, 404, 400),
    ("POST", f"{T}/split/2", None),
    ("POST", f"{T}/split/2", None, 500, 412),
    ("POST", f"{T}/split/99", None, 500, 404),
    ("POST", f"{T}/merge/3/1", None, 500, 412),
    ("POST", f"{T}/merge/1/4", None),
    ("POST", f"{T}/rebucket/3?bucketCount=8", None),
    ("POST", f"{T}/merge/6/5", None),
    ("GET", T, None),
    ("POST", f"{T}/rebucket/7?bucketCount=1", None),
    ("POST", f"{T}/split/8", None),
    ("GET", f"{T}/autoScalePolicy", None, 200, 204),
    ("POST", f"{T}/autoScalePolicy", {"rebucketCooldownSeconds": -1, "mergeCooldownSeconds": -1}),
    ("POST", f"{T}/autoScalePolicy", {"splitVsRebucketMinMsgRateInThreshold": -1, "mergeMsgRateInThreshold": 1e6}),
    ("POST", f"{T}/autoScalePolicy", {"minSegments": 8, "splitVsRebucketMinMsgRateInThreshold": 0.5, "typo": 1}),
    ("GET", f"{T}/autoScalePolicy", None),
    ("POST", P, {"enabled": False, "maxSegments": 4}),
    ("POST", f"{T}/autoScalePolicy", {"minSegments": 8}),
    ("POST", P, {"rebucketCooldownSeconds": -5}),
    ("GET", T, None),
    ("DELETE", f"{T}/autoScalePolicy", None),
    ("GET", f"{T}-missing", None),
    ("GET", f"{T}-missing/autoScalePolicy", None),
    ("POST", f"{T}-missing/autoScalePolicy", {"minSegments": 0}),
    ("POST", f"{T}-missing/rebucket/0?bucketCount=2", None, 500, 404),
    ("POST", "namespaces/api/nowhere/scalableTopicAutoScalePolicy", {"maxSegments": 4}),
    ("DELETE", f"{T}?force=true", None),
    ("GET", T, None),
    ("DELETE", P, None),
]
# Times, and what the broker derives from the other members.
NOT_COMPARED = {"createdAtMs", "sealedAtMs", "active", "sealed", "root", "leaf", "legacy", "deleted"}


def comparable(value):
    if isinstance(value, dict):
        return {name: comparable(item) for name, item in value.items() if name not in NOT_COMPARED}
    return value


def test_both_servers_answer_one_script_alike(pulsar, keyroute_path, tmp_path):
    pulsar.create_tenant("api", "prod")
    routing = tmp_path / "routing.json"
    file = {"version": 1, "autoScaleRules": "pulsar-5.0", "pulsarBroker": PACE, "namespaces": [{"name": "api/prod"}]}
    routing.write_text(json.dumps(file))
    differences = []
    with Serve(keyroute_path, routing) as server:
        for method, path, body, *statuses in SCRIPT:
            theirs = request(pulsar.admin_address, method, f"/admin/v2/{path}", body)
            ours = request(
                server.address, method, f"/admin/v2/{path}", body, {"Authorization": f"Bearer {ADMIN_TOKEN}"}
            )
            alike = (theirs[0], comparable(theirs[1])) == (ours[0], comparable(ours[1]))
            if not ([theirs[0], ours[0]] == statuses if statuses else alike):
                differences.append((method, path, theirs, ours))
    assert not differences


def import_tenant(keyroute, pulsar, tenant, folder):
    """The path of a routing file, with its state file, made from the running broker."""
    folder.mkdir()
    done = keyroute(
        "import", f"http://{pulsar.admin_address}", "--tenant", tenant, "--state", folder / "live.state.json"
    )
    assert CREDENTIAL not in done.stdout + done.stderr
    (folder / "live.json").write_text(done.stdout)
    return folder / "live.json"


def routes_of(keyroute, routing, topic, keys):
    listing = "".join(json.dumps({"key": key}) + "\n" for key in keys)
    done = keyroute("route", routing, "--topic", topic, "--messages", "-", "--json", stdin=listing)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_keys_land_where_route_says(pulsar, clients, keyroute, tmp_path):
    pulsar.create_tenant("keys", "prod")
    topic = "keys/prod/orders"
    pulsar.call("POST", "namespaces/keys/prod/scalableTopicAutoScalePolicy", {"enabled": False})
    pulsar.call("PUT", f"scalable/{topic}?numInitialSegments=3")
    keys = [f"{prefix}-{number}" for prefix in ("order", "zoë", "订单") for number in range(100)]
    stages = [(None, {0, 1, 2}), ("split/1", {0, 3, 4, 2}), ("rebucket/0?bucketCount=7", {5, 3, 4, 2})]
    for stage, (change, active) in enumerate(stages):
        if change:
            pulsar.call("POST", f"scalable/{topic}/{change}")
        segments = pulsar.call("GET", f"scalable/{topic}")["segments"]
        places = [place.split(":") for place in clients("send", topic, *keys)]
        landed = [(int(id_), bisect.bisect(segments[id_]["entryBucketSplits"], int(hash_))) for id_, hash_ in places]
        routes = routes_of(keyroute, import_tenant(keyroute, pulsar, "keys", tmp_path / str(stage)), topic, keys)
        assert [(route["segment"], route["entryBucket"]) for route in routes] == landed
        assert {segment for segment, _ in landed} == active


@dataclass
class Play:
    """A topic, and what happens to it. `actions` guards against both sides doing nothing."""

    topic: str
    actions: list
    segments: int = 1
    override: dict = field(default_factory=dict)
    consumers: int = 0
    subscription: str = "stream"
    together: bool = False  # The consumers all join before the next evaluation, as they do in a simulation.
    loaded: bool = False


NO_WAIT = {"splitCooldownSeconds": 1, "mergeCooldownSeconds": 1, "mergeWindowSeconds": 1}
NAMESPACES = {"open": {}, "out": {"enabled": False, **NO_WAIT}, "clash": {"maxSegments": 2}}
HOT_AT_50 = {"splitMsgRateInThreshold": 50, "mergeMsgRateInThreshold": 0, "maxSegments": 4, "splitCooldownSeconds": 1}
FOR_CONSUMERS = {"minSegments": 3, "splitVsRebucketMinMsgRateInThreshold": 0, "splitCooldownSeconds": 1}
PLAYS = [
    Play("open/idle", ["rebucket"], consumers=6),
    Play("open/rising", ["split"] * 3, override=HOT_AT_50, loaded=True),
    # No merge follows: one segment could not hold a bucket for each consumer.
    Play("open/crowded", ["rebucket"] * 2, segments=2, override=NO_WAIT, consumers=10, together=True),
    Play("open/quiet-group", [], consumers=3, subscription="checkpoint"),
    Play("open/eager-group", ["split"] * 2, override=FOR_CONSUMERS, consumers=3, subscription="checkpoint"),
    Play("out/opted-out", [], segments=2, consumers=6),
    Play("out/opted-in", ["merge"], segments=2, override={"enabled": True}),
    Play("clash/conflict", [], override={"minSegments": 3}, consumers=6),
]
QUIET_RATE, BUSY_RATE = 5, 100


def actions_of_broker(pulsar, topic):
    """Each as its kind, the segments sealed, and those made with their ranges and buckets."""
    segments = list(pulsar.call("GET", f"scalable/{topic}")["segments"].values())
    actions = []
    for epoch in sorted({segment["createdAtEpoch"] for segment in segments} - {0}):
        made = [segment for segment in segments if segment["createdAtEpoch"] == epoch]
        parents = sorted(made[0]["parentIds"])
        kind = {(1, 2): "split", (2, 1): "merge", (1, 1): "rebucket"}[len(parents), len(made)]
        shapes = [
            {"id": s["segmentId"], **s["hashRange"], "entryBuckets": len(s["entryBucketSplits"]) + 1} for s in made
        ]
        actions.append((kind, parents, sorted(shapes, key=lambda shape: shape["id"])))
    return actions


def actions_of_simulation(keyroute, routing, play, keys):
    options = [
        "--consumers",
        play.consumers,
        "--subscription",
        play.subscription,
        "--duration",
        "2m",
        "--shape",
        "ramp",
    ]
    options += ["--base", QUIET_RATE, "--peak", BUSY_RATE, "--dump", "-"] if play.loaded else ["--peak", 0]
    listing = "".join(json.dumps({"key": key}) + "\n" for key in keys)
    run = json.loads(keyroute("simulate", routing, f"play/{play.topic}", *options, "--json", stdin=listing).stdout)
    actions = []
    for event in run["runs"][0]["events"]:
        if event["action"] == "rebucket":  # The broker takes the segments one by one.
            pairs = sorted(zip(event["segments"], event["created"], strict=True), key=lambda pair: pair[0])
            actions += [("rebucket", [sealed], [made]) for sealed, made in pairs]
        elif event["action"] != "none":
            actions.append((event["action"], sorted(event["segments"]), event["created"]))
    return actions


def keys_in_lowest_quarter(keyroute):
    """Only one segment at a time takes these, so no tie decides which splits."""
    done = keyroute("partition", "-n", 1, "-p", "pulsar-murmur3", "--json", *(f"k{number}" for number in range(80)))
    return [key["key"] for key in map(json.loads, done.stdout.splitlines()) if key["segmentHash"] < 0x4000]


def start(play, pulsar, clients, keys):
    topic = f"play/{play.topic}"
    if play.together:
        pulsar.call("POST", f"scalable/{topic}/autoScalePolicy", {"enabled": False})
    clients(play.subscription, topic, play.consumers)
    if play.together:
        pulsar.call("POST", f"scalable/{topic}/autoScalePolicy", play.override)
    if play.loaded:
        clients("load", topic, QUIET_RATE, *keys)
    pulsar.call("GET", f"scalable/{topic}/stats")  # This starts the topic's controller, if nothing else has.


def test_the_broker_acts_as_simulate_predicts(pulsar, clients, keyroute, tmp_path):
    pulsar.create_tenant("play", *NAMESPACES)
    for play in PLAYS:
        pulsar.call("PUT", f"scalable/play/{play.topic}?numInitialSegments={play.segments}")
        pulsar.call("POST", f"scalable/play/{play.topic}/autoScalePolicy", play.override)
    survey = ["policy", "survey", f"http://{pulsar.admin_address}", "--tenant", "play", "--json"]
    foreseen = json.loads(keyroute(*survey, "--namespace", "play/clash", "--set", "maxSegments=2", status=1).stdout)
    assert [entry["topic"] for entry in foreseen["invalidated"]] == ["play/clash/conflict"]
    for name, override in NAMESPACES.items():
        pulsar.call("POST", f"namespaces/play/{name}/scalableTopicAutoScalePolicy", override)

    routing, keys = import_tenant(keyroute, pulsar, "play", tmp_path / "before"), keys_in_lowest_quarter(keyroute)
    predicted = {play.topic: actions_of_simulation(keyroute, routing, play, keys) for play in PLAYS}
    assert {topic: [kind for kind, *_ in acts] for topic, acts in predicted.items()} == {
        p.topic: p.actions for p in PLAYS
    }

    def seen():
        return {play.topic: actions_of_broker(pulsar, f"play/{play.topic}") for play in PLAYS}

    for play in PLAYS:
        start(play, pulsar, clients, keys)
    several_ticks = 6 * PACE["scalableTopicAutoScaleIntervalSeconds"]
    time.sleep(several_ticks)
    assert seen()["open/rising"] == []
    clients("load", "play/open/rising", BUSY_RATE, *keys)
    deadline = time.monotonic() + 240
    while seen() != predicted and time.monotonic() < deadline:
        time.sleep(2)
    time.sleep(several_ticks)  # Time for an action that nobody predicted.
    assert seen() == predicted

    for topic in json.loads(keyroute(*survey, status=1).stdout)["topics"]:
        shown = pulsar.call("GET", f"scalable/{topic['topic']}/stats")["autoScale"]
        assert (topic["effective"], topic["valid"]) == (shown["policy"], shown.get("blockedReason") != "invalid_policy")
