"""Drops files and folders on the app, as a file manager would."""

import ctypes
import struct
from ctypes import c_long, c_ulong, c_void_p

from tests.gui.desktop import Desktop
from tests.gui.gui_driver import eventually

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
EVENT_BYTES = 192


def drop(app, *paths):
    (drop_on_window if isinstance(app, Desktop) else drop_on_page)(app, paths)


def drop_on_page(app, paths):
    session = app.context.new_cdp_session(app.page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 400, "data": data})


def drop_on_window(app, paths):
    """The source's side of X11's XDND protocol."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c_void_p
    display = c_void_p(x11.XOpenDisplay(app.display.name.encode()))

    def call(name, *arguments):
        function = x11[name]
        function.restype = c_ulong
        return function(display, *(c_long(each) if isinstance(each, int) else each for each in arguments))

    def atom(name):
        return call("XInternAtom", name.encode(), 0)

    def send(kind, layout, *fields):
        event = struct.pack("iLiP" + layout, kind, 0, 0, 0, *fields).ljust(EVENT_BYTES, b"\0")
        call("XSendEvent", target, 0, 0, event)

    target, uris = int(app.window), atom("text/uri-list")
    source = call("XCreateSimpleWindow", call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)
    call("XSetSelectionOwner", atom("XdndSelection"), source, 0)
    send(CLIENT_MESSAGE, "LLi5l", target, atom("XdndEnter"), 32, source, 5 << 24, uris, 0, 0)
    send(CLIENT_MESSAGE, "LLi5l", target, atom("XdndDrop"), 32, source, 0, 0, 0, 0)
    request = ctypes.create_string_buffer(EVENT_BYTES)
    eventually(lambda: call("XCheckTypedEvent", SELECTION_REQUEST, request) & 1)
    *_, selection, _, place, time = struct.unpack_from("iLiP6L", request)
    text = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
    call("XChangeProperty", target, place, uris, 8, 0, text, len(text))
    send(SELECTION_NOTIFY, "5L", target, selection, uris, place, time)
    # The window answers the source, which must still be there.
    eventually(lambda: call("XCheckTypedEvent", CLIENT_MESSAGE, request) & 1)
    call("XCloseDisplay")
