"""The page's ways in and out, in a second browser."""

import json
from contextlib import closing

from tests.gui.firefox import Firefox
from tests.gui.gui_driver import BARS, open_dump


def test_loads_takes_a_pasted_key_opens_a_dump_and_saves(display, site, keyroute, repo, tmp_path):
    with closing(Firefox(display, tmp_path)) as app:
        app.load(site)
        app.go("Key")
        app.paste("café-42\n")
        app.until(lambda frame: frame.values("bytes") == {"Key bytes": "café-42".encode().hex(" ")})

        dump = repo / "tests/data/group/invoices.kcat.tsv.gz"
        analysis = json.loads(keyroute("analyze", dump, "--json").stdout)
        assert open_dump(app, dump)["series"][BARS] == analysis["perPartition"]

        name = app.until()["file"]
        app.press("Control+s")
        assert app.download(name) == (repo / "examples" / name).read_bytes()
