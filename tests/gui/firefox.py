"""Drives the playground in the system's Firefox, over WebDriver BiDi. Playwright only drives a build of its own."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import websocket

from tests.gui.desktop import XClipboard
from tests.gui.gui_driver import PATIENCE_SECONDS, Driver, eventually

KEYS = {"Control": "\ue009", "Backspace": "\ue003", "Enter": "\ue006"}
PREFERENCES = {
    "webgl.force-enabled": True,  # Mesa draws in software, which Firefox would otherwise refuse.
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # Nothing but the page's own address on loopback is reached.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Firefox(XClipboard, Driver):
    size = (1280, 800)

    def __init__(self, display, folder):
        self.folder = Path(folder)
        self.profile, self.downloads = self.folder / "profile", self.folder / "downloads"
        self.profile.mkdir()
        self.downloads.mkdir()
        preferences = {**PREFERENCES, "browser.download.dir": str(self.downloads)}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
        (self.profile / "user.js").write_text("".join(lines))
        self.env = {**os.environ, "DISPLAY": display.name, "HOME": str(folder)}
        self.env.pop("WAYLAND_DISPLAY", None)
        self.numbers = itertools.count()
        self.errors = []
        self.socket = None
        command = ["firefox-esr", "--no-remote", "--profile", self.profile, "--remote-debugging-port", "0"]
        self.process = subprocess.Popen(command, env=self.env)

    def load(self, site):
        announced = self.profile / "WebDriverBiDiServer.json"
        server = json.loads(eventually(lambda: announced.exists() and announced.read_text()))
        address = f"ws://127.0.0.1:{server['ws_port']}/session"
        self.socket = websocket.create_connection(address, PATIENCE_SECONDS, suppress_origin=True)
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        width, height = self.size
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})
        self.call("browsingContext.navigate", context=self.context, url=f"{site}?probe", wait="complete")
        return self.until()

    def close(self):
        if self.socket:
            self.socket.close()
        self.release_clipboard()
        self.process.terminate()
        self.process.wait()

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv()))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        target = {"context": self.context}
        return self.call("script.evaluate", expression=expression, target=target, awaitPromise=False)["result"]

    def act(self, kind, *actions):
        self.call(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def read_probe(self):
        report = self.evaluate("window.keyrouteProbe").get("value")
        assert not self.errors
        return report

    def move(self, x, y):
        self.act("pointer", {"type": "pointerMove", "x": x, "y": y})

    def press_button(self):
        self.act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def send_chord(self, chord):
        keys = [KEYS.get(name, name) for name in chord.split("+")]
        downs = [{"type": "keyDown", "value": key} for key in keys]
        self.act("key", *downs, *({"type": "keyUp", "value": key} for key in reversed(keys)))

    def open(self, path):
        picker = {"sharedId": self.evaluate("document.getElementById('picker')")["sharedId"]}
        self.call("input.setFiles", context=self.context, element=picker, files=[str(path)])

    def download(self, name):
        path = self.downloads / name
        return eventually(lambda: path.exists() and not list(self.downloads.glob("*.part")) and path.read_bytes())
