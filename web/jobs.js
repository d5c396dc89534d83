// An audit runs in a worker, whose program is fetched when it is first needed.

import { letOthersRun } from "./app.js";

/** Handing a file to a worker takes the browser about 0.2 ms, and a broker has tens of thousands. */
const FILES_AT_ONCE = 100;

/** The files of every drop that was audited, by its number. @type {import("./dropped.js").Inner[][]} */
export const drops = [];

/** @type {Worker | undefined} */
let running;

export function stopJob() {
  running?.terminate();
  running = undefined;
}

/** @param {import("./app.js").App} app @param {number} drop @param {Uint8Array} request */
export async function startJob(app, drop, request) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  running = worker;
  const fail = () => {
    if (running === worker) {
      app
        .send("the page could not fetch its reader, or ran out of memory. keyroute audit gives the same answer")
        ._keyroute_job_refuse();
    }
  };
  let taken = Promise.resolve();
  worker.addEventListener("message", ({ data }) => {
    taken = taken
      .then(async () => {
        const bytes = running === worker && (await data.arrayBuffer());
        if (running === worker) {
          app.send(new Uint8Array(bytes))._keyroute_job_take();
        }
      })
      .catch(fail);
  });
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    fail();
  });
  for (let at = 0; at < drops[drop].length && running === worker; at += FILES_AT_ONCE) {
    worker.postMessage(drops[drop].slice(at, at + FILES_AT_ONCE));
    await letOthersRun();
  }
  worker.postMessage(request);
}
