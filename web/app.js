// The running program: how to hand it text, and when to let it draw.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Uint8Array} bytes */
export const decode = (bytes) => new TextDecoder().decode(bytes);

/** Covers the page with the reason why the playground cannot run. @param {string} message */
export function showFailure(message) {
  element("splash").hidden = false;
  element("progress").hidden = true;
  element("message").textContent = message;
}

export class App {
  #frame = 0;
  #timer = 0;

  /** @param {import("./keyroute.js").Program} program */
  constructor(program) {
    this.program = program;
  }

  /** Puts text or bytes in the inbox, and returns the program for the call that reads them.
   * @param {string | Uint8Array} content */
  send(content) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    const address = this.program._keyroute_inbox(bytes.length);
    this.program.HEAPU8.set(bytes, address);
    this.wake();
    return this.program;
  }

  /** Nothing runs between two wakes, so a still page costs nothing. */
  wake() {
    this.#frame ||= requestAnimationFrame(() => this.#advance());
  }

  /** Answers a click before the next frame, for what a browser allows only during the click. */
  catchUp() {
    // The pointer's arrival, the press and the release take a pass each.
    for (let pass = 0; pass < 3; ++pass) {
      cancelAnimationFrame(this.#frame);
      this.#advance();
    }
  }

  /** For a program that could not start. */
  stop() {
    cancelAnimationFrame(this.#frame);
  }

  #advance() {
    clearTimeout(this.#timer);
    let seconds;
    try {
      seconds = this.program._keyroute_advance();
    } catch (error) {
      showFailure("The playground stopped, perhaps for lack of memory. Reload the page to go on.");
      throw error;
    }
    this.#frame = 0;
    if (seconds === 0) {
      this.wake();
    } else if (Number.isFinite(seconds)) {
      this.#timer = setTimeout(() => this.wake(), seconds * 1000);
    }
  }
}

/** Lets input and frames through. A timer would be slowed to a crawl in a background tab. */
export function letOthersRun() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}
