// Runs one job beside the page. The dropped files are mounted as a folder, so the command's own code reads them.

import create from "./keyroute-worker.js";

/** Names the topic of segments that come without their folder. */
const FOLDER = "/segments";
const EIO = 29;

/** They come in several messages, and then the request. @type {import("./dropped.js").Inner[]} */
const files = [];

/** @param {Uint8Array} request */
async function run(request) {
  // The browser can keep blobs on disk while the page catches up.
  const program = await create({ post: (bytes) => postMessage(new Blob([bytes])) });
  const { FS } = program;
  const { WORKERFS } = FS.filesystems;
  const read = WORKERFS.stream_ops.read;
  WORKERFS.stream_ops.read = (...place) => {
    try {
      return read(...place);
    } catch {
      throw new FS.ErrnoError(EIO);
    }
  };
  FS.mkdir(FOLDER);
  FS.mount(WORKERFS, { blobs: files.map(({ path, file }) => ({ name: path, data: file ?? { size: 1 } })) }, FOLDER);
  FS.chdir(FOLDER);
  const address = program._keyroute_inbox(request.length);
  program.HEAPU8.set(request, address);
  program._keyroute_run();
}

addEventListener("message", ({ data }) => (Array.isArray(data) ? files.push(...data) : run(data).catch(reportError)));
