// Loads the program and connects it to the page.

import { App, decode, element, showFailure } from "./app.js";
import { connectFiles, download, reopen } from "./files.js";
import { startJob, stopJob } from "./jobs.js";
import { connectKeyboard, copy, placeCaret } from "./keyboard.js";
import create from "./keyroute.js";
import { forgetSession, keepSession, leaveSessionBehind, recall, recallSessions, remember } from "./storage.js";
import { connectTouch } from "./touch.js";

const NO_WEBGL =
  "The playground draws with WebGL, which this browser lacks or has switched off. " +
  "Turn on hardware acceleration, or use keyroute-explorer or the keyroute command, which give the same answers.";

/** @type {App} */
let app;
let unsavedWorkIsKept = true;
let keeping = 0;
/** Work is stored this long after the last change, so that a crash loses no more. */
const KEEP_MS = 600;
/** Storing a large file holds the page up, so it waits for a pause this many times as long as it last took. */
const KEEP_PAUSE_FACTOR = 20;
let keepingTookMs = 0;

/** @type {import("./keyroute.js").Page} */
const page = {
  wake: () => app.wake(),
  pickFiles: () => element("picker").click(),
  pickFolder: () => element("folder-picker").click(),
  startJob: (drop, request) => startJob(app, Number(decode(drop)), request.slice()),
  stopJob,
  leaveSessionBehind,
  download: (name, bytes) => download(decode(name), bytes),
  copy: (text) => copy(decode(text)),
  placeCaret: (x, y) => placeCaret(Number(decode(x)), Number(decode(y))),
  rememberTheme: (theme) => remember("theme", decode(theme)),
  reopenFile: (number) => reopen(app, Number(decode(number))),
  fetchFont: (name) => fetchFont(decode(name)),
  keepSession(session, unsaved) {
    unsavedWorkIsKept = keepSession(decode(session), unsaved.length > 0) || unsaved.length === 0;
  },
  forgetSession(session) {
    forgetSession(decode(session));
    queueMicrotask(keepWork);
  },
  showView(bytes) {
    const view = decode(bytes);
    if (history.state !== view) {
      history[history.state ? "pushState" : "replaceState"](view, "");
    }
    clearTimeout(keeping);
    keeping = setTimeout(keepWork, Math.max(KEEP_MS, KEEP_PAUSE_FACTOR * keepingTookMs));
  },
  publishProbe: (report) => Object.assign(window, { keyrouteProbe: decode(report) }),
  setText(id, bytes) {
    // Writing the same text again would have a screen reader repeat it.
    const [target, text] = [element(decode(id)), decode(bytes)];
    if (target.textContent !== text) {
      target.textContent = text;
    }
  },
};

/** @param {string} name */
async function fetchFont(name) {
  const bytes = await fetch(new URL(name, import.meta.url))
    .then((response) => response.arrayBuffer())
    .catch(() => new ArrayBuffer(0));
  app.send(new Uint8Array(bytes))._keyroute_take_font();
}

async function fetchProgram() {
  const response = await fetch(new URL("keyroute.wasm", import.meta.url));
  if (!response.ok || !response.body) {
    throw new Error(`the server answered ${response.status} for keyroute.wasm`);
  }
  // The length of a compressed response says nothing about the bytes that come out of it.
  const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  const chunks = [];
  let received = 0;
  const reader = response.body.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    chunks.push(piece.value);
    received += piece.value.length;
    element("message").textContent = `Loading: ${Math.round(received / 1024)} KiB`;
    if (total > 0) {
      element("progress").setAttribute("value", String(received / total));
    }
  }
  return new Blob(chunks).arrayBuffer();
}

/**
 * In every frame ImGui asks for WebGL's state in order to put it back, and each question waits until the frame before
 * has been drawn. Nothing else uses this context, so the first answers will do.
 * @param {HTMLCanvasElement} canvas
 */
function rememberGlState(canvas) {
  const gl = /** @type {WebGLRenderingContext} */ (canvas.getContext("webgl"));
  const ask = gl.getParameter.bind(gl);
  const answers = new Map();
  gl.getParameter = (name) => {
    if (!answers.has(name)) {
      answers.set(name, ask(name));
    }
    return answers.get(name);
  };
}

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => app.send("")._keyroute_set_dark((recall("theme") ?? (system.matches ? "dark" : "")) === "dark");
  system.addEventListener("change", apply);
  apply();
}

/** A window that moves to another screen changes its pixel ratio, and is not always told that it was resized. */
function followPixelRatio() {
  const changed = () => {
    dispatchEvent(new UIEvent("resize"));
    followPixelRatio();
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
}

function openLink() {
  if (location.hash.length > 1) {
    app.send(location.hash)._keyroute_open_link();
    // Left in place, the link would win over later edits at the next reload.
    history.replaceState(null, "", location.pathname + location.search);
  }
}

/** False if leaving now would lose unsaved work. */
function keepWork() {
  const started = performance.now();
  const isIncomplete = app.program._keyroute_keep_session();
  keepingTookMs = performance.now() - started;
  return !isIncomplete && unsavedWorkIsKept;
}

function keepWorkOverReloads() {
  const { own, others } = recallSessions();
  if (own) {
    app.send(own)._keyroute_restore_session();
  }
  for (const session of others) {
    app.send(session)._keyroute_offer_session();
  }
  document.addEventListener("visibilitychange", () => document.hidden && keepWork());
  addEventListener("beforeunload", (event) => keepWork() || event.preventDefault());
}

async function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  app = new App(await create({ canvas, page, wasmBinary: await fetchProgram() }));
  const withProbe = new URLSearchParams(location.search).has("probe");
  if (!app.send(location.origin + location.pathname)._keyroute_start(withProbe)) {
    app.stop();
    showFailure(NO_WEBGL);
    return;
  }
  canvas.addEventListener("webglcontextlost", () => showFailure("The browser took WebGL away. Reload the page to go on."));
  rememberGlState(canvas);
  followTheme();
  followPixelRatio();
  keepWorkOverReloads();
  openLink();
  addEventListener("hashchange", () => {
    app.program._keyroute_begin_round();
    openLink();
  });
  addEventListener("popstate", ({ state }) => state && app.send(state)._keyroute_show_view());
  connectKeyboard(app, connectFiles(app));
  connectTouch(app);
  requestAnimationFrame(() => (element("splash").hidden = true));
}

start().catch((error) => showFailure(`The playground could not start: ${error.message}.`));
