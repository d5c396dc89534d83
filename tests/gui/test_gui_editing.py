"""The saved file holds what the user finished entering, and nothing else. On both platforms."""

import copy
import json
import os
import random

import pytest

from tests.gui.gui_driver import open_routing_file

BOM = b"\xef\xbb\xbf"


def listing(**partitions):
    return "".join(
        f"Topic: {name}\tPartitionCount: {n}\tReplicationFactor: 1\tConfigs: \n" for name, n in partitions.items()
    )


def import_text(app, path, text):
    path.write_text(text)
    app.open(path)
    return app.notice(f"Imported {path.name}")


def replace_in_editor(app, old, new):
    app.go("File")
    app.click("Text", "editor")
    app.set_clipboard("nothing yet")
    app.press("Control+a", "Control+c")
    text = app.until(lambda _: old in app.clipboard()) and app.clipboard()
    app.paste(text.replace(old, new))
    app.press("Escape")
    return app.until()


def test_a_cell_takes_only_whole_values(app):
    app.go("Policy")
    for field, typed, stored in [
        ("splitMsgRateInThreshold", "3,000", "3000"),
        ("splitBytesRateInThreshold", "8M", "8000000"),
        ("mergeCooldownSeconds", "10m", "600"),
    ]:
        app.fill(f"topic {field}", typed)
        assert app.until().values("effective")[field] == stored
    app.fill("topic maxSegments", "10m")
    assert app.notice("Nothing was changed").values("effective")["maxSegments"] == "16"
    app.start_typing("topic minSegments", "3")
    app.press("Escape")
    assert app.until().values("effective")["minSegments"] == "2"
    app.press("Control+z", "Control+z", "Control+z")
    frame = app.until()
    assert (frame.find("Open file")["value"], frame.find("Undo")["value"], frame["notice"]) == ("saved", "disabled", "")


def test_a_pasted_id_stays_whatever_the_layout(app, tmp_path):
    app.go("Group id")
    app.paste("0x0000000501400003")
    app.start_typing("Stream", "9")
    app.press("Escape")
    app.fill("maxTopics", "16384")
    frame = app.finding("breaking")
    assert frame.find("Id", "field")["value"] == "0x0000000501400003"
    assert "now has the id 0x0000001401400003" in frame.text
    frame = open_routing_file(app, tmp_path / "narrow.json", '{"version": 1, "layout": {"maxTopics": 64}}')
    assert frame.find("Id", "field")["value"] == "0x0000000501400003"


def test_saving_from_inside_a_field_of_a_large_file(app, tmp_path):
    topics = [{"name": f"t{number}", "segments": 1} for number in range(4000)]
    file = {"version": 1, "namespaces": [{"name": "a/b", "topics": topics}]}
    open_routing_file(app, tmp_path / "long.json", json.dumps(file, indent=4))
    assert (tmp_path / "long.json").stat().st_size > 400_000
    app.go("Policy")
    app.start_typing("topic maxSegments", "96")
    topics[0]["autoScale"] = {"maxSegments": 96}
    assert json.loads(app.save(tmp_path / "saved.json")) == file


def test_the_editor_keeps_line_ends_and_takes_tabs(app, tmp_path):
    open_routing_file(app, tmp_path / "crlf.json", BOM + b'{\r\n  "version": 1\r\n\n}\r\n')
    app.click("Text", "editor")
    app.press("Control+Home", "ArrowDown", "End")
    app.type(",")
    app.press("Enter", "Tab")
    app.type('"shards": 4')
    assert app.save(tmp_path / "saved.json") == BOM + b'{\r\n  "version": 1,\r\n\t"shards": 4\r\n\n}\r\n'


def test_an_import_changes_only_what_it_adds(app, tmp_path):
    mine = (
        '{ "version":1,\r\n  "producer":{"sasl.password":"hunter2"},\r\n'
        '  "namespaces":[{"name":"a", "topics":[\r\n    {"name":"old", "partitions":3}\r\n  ]}]}'
    )
    open_routing_file(app, tmp_path / "mine.json", mine)
    import_text(app, tmp_path / "topics.txt", listing(old=3, new=6))
    added = mine.replace(":3}", ':3},\r\n    {"name": "new", "id": 1, "partitions": 6}')
    assert app.save(tmp_path / "saved.json").decode() == added


def test_changes_are_compared_with_what_was_imported(app, tmp_path):
    import_text(app, tmp_path / "first.txt", listing(carts=6))
    assert "breaking" in replace_in_editor(app, '"partitions": 6', '"partitions": 12')["finding"]
    app.click("Undo")
    import_text(app, tmp_path / "second.txt", listing(orders=5))
    assert "breaking" not in app.until()["finding"]
    assert "breaking" in replace_in_editor(app, '"partitions": 5', '"partitions": 10')["finding"]
    app.come_back()
    assert "Since the last import" in app.finding("breaking")["finding"]
    # An edit from before an import is still a change.
    import_text(app, tmp_path / "third.txt", listing(refunds=2))
    assert "1 breaking change" in app.until()["finding"]


def test_an_import_is_the_new_baseline_and_says_what_it_replaces(app, tmp_path):
    app.go("Policy")
    app.fill("topic maxSegments", "21")
    logback = "<topicMapping><defaultTopic>carts</defaultTopic></topicMapping>"
    assert "replaces the example marketplace.json" in import_text(app, tmp_path / "logback.xml", logback)["notice"]
    frame = import_text(app, tmp_path / "topics.txt", listing(carts=9))
    assert ("Since" in frame["finding"], "market/prod" in frame.find("Text")["value"]) == (False, False)
    app.click("Undo")
    app.click("Undo")
    assert app.go("Policy").values("effective")["maxSegments"] == "21"


def test_a_file_pasted_over_the_example_is_not_compared_with_it(app):
    assert app.go("File")["finding"].startswith("This example has")
    app.click("Text", "editor")
    app.press("Control+a")
    app.paste(json.dumps({"version": 1, "namespaces": [{"name": "a", "topics": [{"name": "t", "partitions": 6}]}]}))
    assert app.until(lambda frame: frame["file"] == "routing.json")["finding"] == "The file has no problems."


def test_a_new_file_is_built_in_the_tree(app, keyroute, tmp_path):
    assert ("an example" in app.until().text, "no problems" in app.until().text) == (True, False)
    app.click("New")
    app.click("An empty routing file")
    app.fill("The file's name", "shop.json")
    for space in ("gone", "shop"):
        app.click("Defaults", "button")
        app.fill("Add a namespace", space)
    for topic in ("first", "order", "clicks"):
        app.fill("Add a topic", topic)
    app.fill("Add a topic", "clicks")
    app.notice("Nothing was changed")
    app.fill("Name", "shop/prod")
    app.click("order", "button")
    app.fill("Name", "orders")
    app.fill("Partitions", "12")
    app.click("clicks", "button")
    app.fill("Or segments", "2")
    for name in ("first", "gone"):
        app.click(name, "button")
        app.click("Remove")
    assert app.until()["file"] == "shop.json"
    topics = [{"name": "orders", "id": 1, "partitions": 12}, {"name": "clicks", "id": 2, "segments": 2}]
    saved = json.loads(app.save(tmp_path / "saved.json"))
    assert saved == {"version": 1, "namespaces": [{"name": "shop/prod", "id": 1, "topics": topics}]}
    keyroute("check", tmp_path / "saved.json")


def test_changes_are_compared_with_the_repaired_file(app, tmp_path):
    broken = '{"version": 1,, "namespaces": [{"name": "a", "topics": [{"name": "t", "partitions": 6}]}]}'
    (tmp_path / "broken.json").write_bytes(BOM + broken.encode())
    app.open(tmp_path / "broken.json")
    app.click("Open it to repair")
    assert app.go("Policy")["finding"] == "There is nothing to show until the file loads."
    assert replace_in_editor(app, ",,", ",")["finding"] == "The file has no problems."
    assert "breaking" in replace_in_editor(app, "6", "12")["finding"]
    assert app.save(tmp_path / "saved.json") == BOM + broken.replace(",,", ",").replace("6", "12").encode()


class Walk:
    """Does random things to the app, and to a model of the file that only finished entries change."""

    ENTRIES = (
        ("maxSegments", {"96": 96, "1,024": 1024, "2k": 2000}, ["12x", "1,5", "10m", "7.5"]),
        ("mergeCooldownSeconds", {"10m": 600, "1h 30m": 5400, "45": 45}, ["10M", "5 weeks"]),
        ("splitBytesRateInThreshold", {"8M": 8_000_000, "30,000,000": 30_000_000}, ["8Mi", "3,00"]),
    )

    def __init__(self, app, folder, seed):
        self.app, self.folder, self.random = app, folder, random.Random(seed)
        self.file = {"version": 1, "namespaces": [{"name": "a/b", "topics": [{"name": "t", "segments": 2}]}]}
        self.done, self.undone, self.imports = [], [], 0
        open_routing_file(
            app, folder / "walk.json", BOM + json.dumps(self.file, indent=2).replace("\n", "\r\n").encode()
        )

    def change(self, edit):
        after = copy.deepcopy(self.file)
        edit(after["namespaces"][0]["topics"])
        if after != self.file:
            self.done.append(self.file)
            self.file, self.undone = after, []

    def leave_field(self):
        self.random.choice([lambda: self.app.press("Enter"), lambda: self.app.go("Route"), self.check, self.tab_away])()

    def tab_away(self):
        self.app.press("Tab")
        self.app.go("Policy")

    def enter(self):
        field, values, _ = self.random.choice(self.ENTRIES)
        typed = self.random.choice(list(values))
        self.app.start_typing(f"topic {field}", typed)
        self.change(lambda topics: topics[0].setdefault("autoScale", {}).update({field: values[typed]}))
        self.leave_field()

    def slip(self):
        field, _, refused = self.random.choice(self.ENTRIES)
        self.app.start_typing(f"topic {field}", self.random.choice(refused))
        self.leave_field()

    def give_up(self):
        self.app.start_typing(f"topic {self.random.choice(self.ENTRIES)[0]}", "7")
        self.app.press("Escape")

    def travel(self, button, source, target):
        if source:
            self.app.click(button)
            target.append(self.file)
            self.file = source.pop()

    def undo(self):
        self.travel("Undo", self.done, self.undone)

    def redo(self):
        self.travel("Redo", self.undone, self.done)

    def add_topic(self):
        self.imports += 1
        name, partitions = f"n{self.imports}", self.random.randint(1, 30)
        import_text(self.app, self.folder / f"{name}.txt", listing(**{name: partitions}))
        self.change(lambda topics: topics.append({"name": name, "id": len(topics), "partitions": partitions}))

    def reload(self):
        self.app.come_back()
        self.done, self.undone = [], []

    def check(self):
        saved = self.app.save(self.folder / "saved.json")
        assert json.loads(saved) == self.file
        assert saved.startswith(BOM + b'{\r\n  "version": 1,\r\n')
        assert saved.count(b"\n") == saved.count(b"\r\n")

    def run(self, rounds):
        steps = [self.enter] * 3 + [self.slip, self.give_up, self.undo, self.undo, self.redo, self.add_topic]
        for _ in range(rounds):
            for step in self.random.sample([*steps, self.reload], len(steps) + 1):
                print(step.__name__)
                if self.app.until()["view"] != "policy":
                    self.app.go("Policy")
                step()
            self.check()


@pytest.mark.parametrize("seed", os.environ.get("KEYROUTE_WALK_SEEDS", "1").split(","))
def test_a_random_walk_saves_only_finished_values(app, tmp_path, seed):
    Walk(app, tmp_path, seed).run(rounds=2)


def test_the_trees_form_stays_in_place_when_a_notice_goes(app):
    app.click("New")
    app.click("An empty routing file")
    before = app.notice("Started a new file").find("Add a namespace", "field")["rect"]
    assert app.until(lambda frame: not frame["notice"]).find("Add a namespace", "field")["rect"] == before
