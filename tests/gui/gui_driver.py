"""Drives the explorer under Xvfb and the playground in Chromium with real input, through one interface.

Both report what each frame drew (gui/widgets/probe.hpp). That record says where to click and what is shown; nothing
reaches the app except by the pointer, the keyboard, the clipboard and files.
"""

import base64
import functools
import http.server
import json
import math
import os
import shlex
import shutil
import struct
import subprocess
import tempfile
import threading
import time
import zlib
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PATIENCE_SECONDS = 90
SITE_PATH = "/some/folder/"
BARS = "Records by partition"
WHAT_IF = "What if"
VIEW_IDS = {"Consumers": "assignment", "Subscriptions": "consumers"}


def eventually(read, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := read()):
        assert time.monotonic() < deadline, f"gave up waiting. {describe()}"
        time.sleep(0.03)
    return value


class Frame(dict):
    def find(self, label, role=None):
        """The item drawn last, which is the one on top."""
        found = [item for item in self["items"] if item["label"] == label and role in (None, item["role"])]
        controls = [item for item in found if item["role"] != "text"]
        return (controls or found or [None])[-1]

    def values(self, role):
        return {item["label"]: item["value"] for item in self["items"] if item["role"] == role}

    @property
    def text(self):
        return " ".join(item["label"] for item in self["items"] if item["role"] == "text")


class Driver:
    """What a user can do. Each platform supplies the primitives."""

    def frame(self):
        return Frame(json.loads(self.read_probe() or '{"settled":false,"frames":0,"items":[]}'))

    def until(self, holds=lambda frame: True, settled=True):
        """The first frame of which `holds` is true."""

        def read():
            frame = self.frame()
            return frame if frame["frames"] and (frame["settled"] or not settled) and holds(frame) else None

        return eventually(read, lambda: f"Finding: {self.frame().get('finding')} Shown: {self.frame().text}")

    def finding(self, part):
        return self.until(lambda frame: part in frame["finding"])

    def notice(self, part):
        return self.until(lambda frame: part in frame["notice"])

    @contextmanager
    def answered(self):
        before = self.frame()["strokes"]
        yield
        self.until(lambda frame: frame["strokes"] > before)

    def locate(self, label, role=None):
        """Scrolls until the item is in sight, and gives its rectangle."""
        for _ in range(60):
            frame = self.until(lambda frame: frame.find(label, role))
            item = frame.find(label, role)
            if item["visible"]:
                return item["rect"]
            x, y, _, _ = item["rect"]
            with self.answered():
                self.move(x + 2, self.size[1] // 2)
                self.wheel(down=y > self.size[1] // 2)
        raise AssertionError(f"{label} never came into sight")

    def point_at(self, label, role=None, across=0.5):
        x, y, width, height = self.locate(label, role)
        target = (round(x + width * across), y + height // 2)
        self.move(*target)
        self.until(lambda frame: math.dist(frame["pointer"], target) < 2)

    def click(self, label, role=None, across=0.5):
        self.point_at(label, role, across)
        with self.answered():
            self.press_button()

    def press(self, *chords):
        for chord in chords:
            with self.answered():
                self.send_chord(chord)

    def type(self, text):
        with self.answered():
            self.send_text(text)

    def start_typing(self, label, text):
        """Replaces a field's text, and stays in the field."""
        self.click(label, "field", across=0.2)
        self.press("Control+a", "Backspace")
        if text:
            self.type(text)
        self.until(lambda frame: frame.find(label, "field")["value"] == text)

    def fill(self, label, text):
        self.start_typing(label, text)
        self.press("Enter")

    def share(self):
        self.set_clipboard("nothing yet")
        self.click("Share")
        return eventually(lambda: "#v" in self.clipboard() and self.clipboard())

    def choose(self, label, choice):
        self.click(label, "button")
        if self.until().find("Search", "field"):
            self.type(choice)
            self.until(lambda frame: frame.find("Search", "field")["value"] == choice)
        self.click(choice, "button")
        self.until(lambda frame: frame.find(label, "button")["value"] == choice)

    def paste(self, text):
        self.set_clipboard(text)
        self.press("Control+v")

    def go(self, view):
        if self.until().find("Views", "button"):
            self.click("Views", "button")
        self.click(view, "button")
        return self.until(lambda frame: frame["view"] == VIEW_IDS.get(view, view.lower().replace(" ", "-")))


def content_of(link):
    return zlib.decompress(base64.urlsafe_b64decode(link.rpartition(".")[2] + "==")).decode()


def open_dump(app, path):
    app.open(path)
    return app.until(lambda frame: BARS in frame["series"] and path.name in frame["command"])


def open_routing_file(app, path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    app.open(path)
    return app.until(lambda frame: frame["file"] == path.name)


def run_offered_command(keyroute, frame, cwd, *extra):
    program, *args = shlex.split(frame["command"])
    assert program == "keyroute"
    return keyroute(*args, *extra, cwd=cwd).stdout


class Display(NamedTuple):
    name: str
    screen: Path  # The live picture, in XWD format.

    def pixel(self, x, y):
        with self.screen.open("rb") as picture:
            header = struct.unpack(">25I", picture.read(100))
            header_size, bytes_per_line, colours = header[0], header[12], header[19]
            picture.seek(header_size + 12 * colours + y * bytes_per_line + 4 * x)
            return picture.read(3)[::-1].hex()


@contextmanager
def virtual_display(width=2048, height=1280):
    reader, writer = os.pipe()
    with tempfile.TemporaryDirectory() as folder:
        options = f"-displayfd {writer} -screen 0 {width}x{height}x24 -nolisten tcp -noreset".split()
        with subprocess.Popen(
            ["Xvfb", *options, "-fbdir", folder], pass_fds=[writer], stderr=subprocess.DEVNULL
        ) as server:
            os.close(writer)
            with os.fdopen(reader) as pipe:
                number = pipe.readline().strip()
            try:
                assert number, "Xvfb did not start"
                yield Display(f":{number}", Path(folder) / "Xvfb_screen0")
            finally:
                server.terminate()


class XClipboard:
    """The clipboard of the display that `env` names."""

    clipboard_owner = None

    def release_clipboard(self):
        if self.clipboard_owner:
            self.clipboard_owner.kill()
            self.clipboard_owner.wait()

    def set_clipboard(self, text):
        self.release_clipboard()
        source = self.folder / "clipboard.txt"
        source.write_text(text)
        command = ["xclip", "-quiet", "-selection", "clipboard", source]
        self.clipboard_owner = subprocess.Popen(
            command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        eventually(lambda: self.clipboard() == text)

    def clipboard(self):
        command = ["xclip", "-out", "-selection", "clipboard"]
        return subprocess.run(
            command, env=self.env, capture_output=True, check=False, timeout=PATIENCE_SECONDS
        ).stdout.decode()


class Desktop(XClipboard, Driver):
    KEY_NAMES = (
        ("Control", "ctrl"),
        ("Shift", "shift"),
        ("Enter", "Return"),
        ("Space", "space"),
        ("Backspace", "BackSpace"),
        ("Arrow", ""),
    )

    def __init__(self, program, display, folder, *files, size=(1280, 800), scale=1):
        self.size, self.scale, self.display, self.folder = size, scale, display, Path(folder)
        self.probe = self.folder / "probe.json"
        self.program = program
        self.env = {**os.environ, "DISPLAY": display.name, "XDG_DATA_HOME": str(folder), "LC_ALL": "C.UTF-8"}
        self.env.pop("WAYLAND_DISPLAY", None)
        self.launch(*files)

    def launch(self, *files, settled=True):
        self.probe.unlink(missing_ok=True)
        options = ["--probe", self.probe, "--size", "{}x{}".format(*self.size), "--scale", str(self.scale)]
        self.process = subprocess.Popen([self.program, *options, *files], env=self.env, cwd=self.folder)
        self.until(settled=settled)
        self.window = self.xdotool("search", "--sync", "--onlyvisible", "--name", "keyroute").split()[-1]
        # There is no window manager to hand out the focus.
        self.xdotool("windowfocus", "--sync", self.window)

    def close(self):
        self.release_clipboard()
        self.process.kill()
        self.process.wait()

    def xdotool(self, *args):
        return subprocess.run(
            ["xdotool", *map(str, args)],
            env=self.env,
            check=True,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        ).stdout

    def read_probe(self):
        assert self.process.poll() is None, f"the explorer ended with status {self.process.returncode}"
        return self.probe.read_text() if self.probe.exists() else None

    def pixel(self, x, y):
        place = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", self.window).split())
        return self.display.pixel(int(place["X"]) + round(x * self.scale), int(place["Y"]) + round(y * self.scale))

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.window, round(x * self.scale), round(y * self.scale))

    def press_button(self):
        self.xdotool("click", 1)

    def wheel(self, down):
        self.xdotool("click", 5 if down else 4)

    def send_chord(self, chord):
        for ours, theirs in self.KEY_NAMES:
            chord = chord.replace(ours, theirs)
        self.xdotool("key", chord)

    def send_text(self, text):
        self.xdotool("type", "--", text)

    def answer_dialog(self, path):
        self.click("File name", "field")
        self.press("Control+a")
        self.paste(str(path))
        self.until(lambda frame: frame.find("File name")["value"] == str(path))
        self.press("Enter")

    def open(self, path):
        self.click("Open", "button")
        self.answer_dialog(path)

    def open_together(self, *paths):
        """Only a new window takes several files at once without a drop."""
        self.close()
        self.launch(*paths)

    def come_back(self):
        """Starts afresh from what the app keeps: here a link, and in the browser its session."""
        self.open_together(self.share())

    def save(self, path, button=None):
        Path(path).unlink(missing_ok=True)
        if button:
            self.click(button)
        else:
            self.press("Control+Shift+s")
        self.answer_dialog(path)
        self.notice(f"Saved {path.name}")
        return path.read_bytes()


@contextmanager
def static_site(folder):
    """Serves the page from below the root, with nothing but files."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path[len(SITE_PATH) - 1 :] if path.startswith(SITE_PATH) else "/missing")

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SITE_PATH}"
        finally:
            server.shutdown()


def launch_chromium(playwright, *flags):
    """The system's Chromium, or else the one that Playwright installed. WebGL runs in software."""
    flags = flags or ("--use-angle=swiftshader", "--enable-unsafe-swiftshader")
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=list(flags))


class Browser(Driver):
    def __init__(self, chromium, site, fragment="", size=(1280, 800), scale=1, theme="light", **device):
        self.size, self.site = size, site
        self.context = chromium.new_context(
            viewport={"width": size[0], "height": size[1]},
            device_scale_factor=scale,
            color_scheme=theme,
            permissions=["clipboard-read", "clipboard-write"],
            **device,
        )
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.requests, self.errors, self.questions = [], [], []
        self.stays_when_asked = False
        self.new_tab(fragment)

    def new_tab(self, fragment=""):
        self.page = self.context.new_page()
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", self.answer)
        self.page.goto(f"{self.site}?probe{fragment}")
        self.until()
        return self.page

    def answer(self, dialog):
        self.questions.append(dialog.type)
        if self.stays_when_asked:
            dialog.dismiss()
        else:
            dialog.accept()

    def close(self):
        self.context.close()

    def read_probe(self):
        report = self.page.evaluate("window.keyrouteProbe")
        assert not self.errors
        return report

    def pixel(self, x, y):
        # No PNG filter changes an image's first pixel, which follows the byte that names the filter.
        image = self.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
        packed, offset = b"", 8
        while offset < len(image):
            size, kind = struct.unpack_from(">I4s", image, offset)
            packed += image[offset + 8 : offset + 8 + size] if kind == b"IDAT" else b""
            offset += size + 12
        return zlib.decompress(packed)[1:4].hex()

    def move(self, x, y):
        self.page.mouse.move(x, y)

    def press_button(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def wheel(self, down):
        self.page.mouse.wheel(0, 100 if down else -100)

    def send_chord(self, chord):
        self.page.keyboard.press(chord)

    def send_text(self, text):
        self.page.keyboard.type(text)

    def set_clipboard(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def open(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.click("Open", "button")
        chooser.value.set_files(path)

    def open_together(self, *paths):
        self.open(list(paths))

    def come_back(self):
        self.page.reload()
        self.until()

    def save(self, path, button=None):
        with self.page.expect_download() as download:
            if button:
                self.click(button)
            else:
                self.press("Control+s")
        download.value.save_as(path)
        self.notice("Saved")
        return path.read_bytes()


class Phone(Browser):
    """The page under Chromium's phone emulation, worked by finger alone."""

    def __init__(self, chromium, site, fragment="", size=(360, 740), scale=2, theme="light"):
        super().__init__(chromium, site, fragment, size, scale, theme, is_mobile=True, has_touch=True)
        self.screen = self.context.new_cdp_session(self.page)

    def drag(self, start, end, flick=False):
        """The events carry their own times, so that a busy machine makes no flick slow."""
        steps, began = 6, time.time()

        def touch(kind, step, *points):
            self.screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + step * 0.016}
            )

        for step in range(steps + 1):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            touch("touchMove" if step else "touchStart", step, {"x": x, "y": y})
        touch("touchEnd", steps + (1 if flick else 12))

    def locate(self, label, role=None):
        middle, reach = self.size[1] // 2, self.size[1] // 3
        for _ in range(60):
            item = self.until(lambda frame: frame.find(label, role)).find(label, role)
            if item["visible"]:
                return item["rect"]
            before = self.frame()["frames"]
            self.drag((14, middle), (14, middle - max(-reach, min(reach, item["rect"][1] - middle))))
            self.until(lambda frame, before=before: frame["frames"] > before)
        raise AssertionError(f"{label} never came into sight")

    def click(self, label, role=None, across=0.5):
        x, y, width, height = self.locate(label, role)
        with self.answered():
            self.page.touchscreen.tap(x + width * across, y + height / 2)
