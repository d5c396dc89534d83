"""Which autoscale rules the Policy and Autoscale views apply, and what they show of entry buckets."""

from tests.gui.gui_driver import open_routing_file, run_offered_command

UNNAMED = '{\n  "version": 1,\n  "namespaces": [{"name": "a/b", "topics": [{"name": "clicks", "segments": 1}]}]\n}\n'
NEW_FIELDS = {"splitVsRebucketMinMsgRateInThreshold", "rebucketCooldownSeconds"}


def test_policy_offers_the_line_that_brings_the_new_fields(app, tmp_path):
    open_routing_file(app, tmp_path / "old.json", UNNAMED)
    frame = app.go("Policy")
    assert frame["rules"] == "pip-483"
    assert "Pulsar 5.0 has two more fields" in frame.text
    assert not NEW_FIELDS & frame.values("effective").keys()

    app.click("Add the line")
    frame = app.until(lambda frame: frame["rules"] == "pulsar-5.0")
    assert not frame.find("Add the line")
    assert frame.values("effective").keys() >= NEW_FIELDS
    assert app.save(tmp_path / "new.json").decode() == UNNAMED.replace(
        "}]\n", '}],\n  "autoScaleRules": "pulsar-5.0"\n'
    )

    app.fill("topic rebucketCooldownSeconds", "-1")
    assert app.finding("rebucketCooldownSeconds")["tone"] == "fault"


def test_idle_consumers_split_under_the_first_rules_and_rebucket_under_the_released_ones(app, keyroute, tmp_path):
    open_routing_file(app, tmp_path / "old.json", UNNAMED)
    app.go("Autoscale")
    app.fill("Consumers", "6")
    frame = app.finding("Pulsar 5.0 would act otherwise")
    assert (frame["rules"], frame["tone"]) == ("pip-483", "caution")
    assert "entry bucket" not in frame.text.replace("no entry buckets", "")

    app.click("Add the line")
    frame = app.until(lambda frame: frame["rules"] == "pulsar-5.0")
    assert "would act otherwise" not in frame["finding"] + frame.text
    assert frame.find("rebucket", "decision")
    assert "with 8 entry buckets" in frame.text
    app.save(tmp_path / "old.json")
    assert frame["finding"] in " ".join(run_offered_command(keyroute, frame, tmp_path).split())
