// Files go into the program a piece at a time, and come out as downloads.

import { element } from "./app.js";

const CHUNK_BYTES = 128 * 1024;
const READ_BYTES = 32 * CHUNK_BYTES;
const SLICE_MS = 12;

/** Every file that was opened, so that a dump can be read again in another way. @type {File[]} */
const opened = [];
let queue = Promise.resolve();

/** Lets input and frames through. A timer would be slowed to a crawl in a background tab. */
function letOthersRun() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/** @param {import("./app.js").App} app @param {File} file */
async function stream(app, file) {
  /** @param {number} offset */
  const read = (offset) => file.slice(offset, offset + READ_BYTES).arrayBuffer();
  for (let offset = 0; offset < file.size; offset += READ_BYTES) {
    const bytes = new Uint8Array(await read(offset));
    let sliceStart = performance.now();
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      if (!app.send(bytes.subarray(at, at + CHUNK_BYTES))._keyroute_file_feed()) {
        return;
      }
      if (performance.now() - sliceStart > SLICE_MS) {
        await letOthersRun();
        sliceStart = performance.now();
      }
    }
  }
  app.send("")._keyroute_file_end();
}

/** @param {import("./app.js").App} app @param {File} file */
async function open(app, file) {
  while (app.program._keyroute_file_busy()) {
    await new Promise(requestAnimationFrame);
  }
  app.send(file.name)._keyroute_file_begin(file.size, opened.push(file) - 1);
  try {
    await stream(app, file);
  } catch (error) {
    if (!(error instanceof DOMException)) {
      throw error;
    }
    app.send("the browser could not read it. It may be a folder, or have been moved or changed")._keyroute_file_refuse();
  }
}

/** @param {import("./app.js").App} app @param {number} number */
export function reopen(app, number) {
  queue = queue.then(() => open(app, opened[number]));
}

/** @param {string} name @param {Uint8Array} bytes */
export function download(name, bytes) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes.slice()], { type: name.endsWith(".csv") ? "text/csv" : "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Returns the function that opens files, one after another. @param {import("./app.js").App} app */
export function connectFiles(app) {
  /** @param {File} file */
  const isState = (file) => Number(file.name.endsWith(".state.json"));
  /** A state file belongs to a routing file, so it goes last. @param {Iterable<File>} files */
  const openFiles = (files) => {
    app.program._keyroute_begin_round();
    for (const file of [...files].sort((a, b) => isState(a) - isState(b))) {
      queue = queue.then(() => open(app, file));
    }
  };

  const picker = /** @type {HTMLInputElement} */ (element("picker"));
  picker.addEventListener("change", () => {
    openFiles(picker.files ?? []);
    picker.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    element("drop").hidden = false;
  });
  addEventListener("dragleave", () => (element("drop").hidden = true));
  addEventListener("drop", (event) => {
    event.preventDefault();
    element("drop").hidden = true;
    if (event.dataTransfer?.files.length) {
      openFiles(event.dataTransfer.files);
    } else {
      app.program._keyroute_begin_round();
      app.send(event.dataTransfer?.getData("text/plain") ?? "")._keyroute_drop_text();
    }
  });
  return openFiles;
}
