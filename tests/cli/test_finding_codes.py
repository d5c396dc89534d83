"""Keeps the table of finding codes in docs/changes.md true."""

import json
import re

import pytest

from tests.cli.finding_cases import CASES

SOURCES = (
    "autoscale base/json changes/capacity changes/check changes/diff changes/importer hosts/proxy routing/config "
    "routing/consumers routing/kafka routing/mapping routing/policy routing/producer routing/proxy"
)
# A code follows its severity, or the node that a reader refuses.
CODE_IN_SOURCE = re.compile(r'(?:Severity::\w+,|\berror\([^;"]*(?:\["\w+"\])?,|refusal\()\s*"([a-z]+(?:-[a-z]+)+)"')


@pytest.fixture(scope="module")
def documented(repo):
    text = (repo / "docs/changes.md").read_text()
    return dict(re.findall(r"^\| `([a-z-]+)` \| (error|warning|note|breaking|caution|safe) \|", text, re.MULTILINE))


def findings_of(keyroute, folder, case):
    """The exit status, and the severity of each code."""
    arguments, files = case
    folder.mkdir()
    for name, content in files.items():
        content = json.dumps(content, indent=1) if isinstance(content, dict) else content
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    done = keyroute(*arguments, "--json", cwd=folder, status=None)
    if arguments[0] != "import" and done.returncode == 2:
        return 2, [
            {"code": code, "severity": "error"} for code in re.findall(r"\[([a-z-]+)\]$", done.stderr, re.MULTILINE)
        ]
    return done.returncode, json.loads(done.stderr if arguments[0] == "import" else done.stdout)["findings"]


@pytest.mark.parametrize("code", CASES)
def test_a_trigger_gives_the_code_and_a_near_miss_does_not(keyroute, tmp_path, documented, code):
    trigger, near_miss = CASES[code]
    command = trigger[0][0]
    status, findings = findings_of(keyroute, tmp_path / "trigger", trigger)
    given = [finding for finding in findings if finding["code"] == code]
    assert given, findings
    assert {finding["severity"] for finding in given} == {documented[code]}
    if any(finding["severity"] in ("error", "breaking") for finding in findings):
        assert status == (2 if command == "import" or code in ("json-syntax", "text-encoding") else 1)
    else:
        assert status == 0
    if command == "diff":
        assert all(finding["line"] and (finding["fix"] or finding["severity"] == "safe") for finding in given)

    status, findings = findings_of(keyroute, tmp_path / "near-miss", near_miss)
    assert status != 2, findings
    assert not {code, "file-broken", "unknown-field"} & {finding["code"] for finding in findings}


def test_the_table_lists_every_code_and_no_other(repo, documented):
    assert set(documented) == set(CASES)
    paths = [path for folder in SOURCES.split() for path in (repo / "core/keyroute" / folder).rglob("*.cpp")]
    in_source = {code for path in paths for code in CODE_IN_SOURCE.findall(path.read_text())}
    assert len(in_source) > 80
    assert in_source - set(documented) == set()
