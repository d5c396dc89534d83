"""Keeps the JSON Schema true: every field that it describes is changed in turn, and the loader must agree with it."""

import copy
import json
import re

import jsonschema
import pytest

from tests.cli.finding_cases import CHANGES, expecting, mapping, reading

SHAPE_CODES = {"wrong-type", "out-of-range", "unknown-field", "missing-field", "unknown-value", "unsupported-version"}
# It has every object of the schema. Their other fields are added by the test.
SAMPLE = expecting(4) | reading(subscriptionGroup="m", multiplexing={"max": 2}, kafka={"inherit": True})
SAMPLE |= {"layout": {}, "defaults": {"autoScale": {}}, "topicMapping": mapping(("S", "t", "AUDIT")), "proxy": {}}
SAMPLE |= {"joins": [{"topics": ["orders", "t"]}]}


@pytest.fixture(scope="module")
def schema(repo):
    return json.loads((repo / "schema/routing-file.schema.json").read_text())


@pytest.fixture(scope="module")
def validator(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def resolved(schema, part):
    return schema["$defs"][part["$ref"].rsplit("/", 1)[1]] if "$ref" in part else part


def objects(schema, part, value, path=()):
    """Each object of the sample that has fields of its own, with its part of the schema."""
    part = resolved(schema, part)
    if isinstance(value, list):
        yield from objects(schema, part["items"], value[-1], (*path, len(value) - 1))
    elif isinstance(value, dict) and "properties" in part:
        yield path, part
        for name in value.keys() & part["properties"].keys():
            yield from objects(schema, part["properties"][name], value[name], (*path, name))


def changed(path, name, value):
    document = copy.deepcopy(SAMPLE)
    owner = document
    for step in path:
        owner = owner[step]
    owner[name] = value
    return document


def findings(keyroute, document):
    return json.loads(keyroute("check", "-", "--json", stdin=json.dumps(document), status=None).stdout)["findings"]


def test_examples_and_other_files_that_load_are_valid(repo, validator):
    examples = [json.loads(path.read_text()) for path in (repo / "examples").glob("*.json")]
    for document in [SAMPLE, *examples, *(document for case in CHANGES.values() for document in case)]:
        validator.validate(document)


def test_schema_and_loader_know_the_same_fields(keyroute, schema):
    compared = 0
    for path, part in objects(schema, schema, SAMPLE):
        if part.get("additionalProperties") is not False:
            continue
        (finding,) = findings(keyroute, changed(path, "q" * 60, 1))
        assert finding["code"] == "unknown-field"
        if path[-1:] == ("autoScale",):
            shown = keyroute("policy", "show", "examples/shop.json", "clicks", "--json").stdout
            assert set(json.loads(shown)["effective"]) <= set(part["properties"])
        else:
            assert set(re.split(", | or ", finding["fix"].removeprefix("use "))) == set(part["properties"])
        compared += 1
    assert compared >= 15


def test_schema_and_loader_take_the_same_types_and_ranges(keyroute, schema, validator):
    disagreements = []
    for path, part in objects(schema, schema, SAMPLE):
        for name, field in part["properties"].items():
            field = resolved(schema, field)
            values = [None, True, 1.5, *field.get("enum", []), *([field["default"]] if "default" in field else [])]
            values += [field[bound] + step for bound in ("minimum", "maximum") if bound in field for step in (-1, 0, 1)]
            for value in values:
                document = changed(path, name, value)
                errors = {f["code"] for f in findings(keyroute, document) if f["severity"] == "error"}
                if bool(errors & SHAPE_CODES) if validator.is_valid(document) else not errors:
                    disagreements.append((*path, name, value))
    assert disagreements == []
