// Fingers. The browser turns a tap into a click and keeps the pinch for its own zoom. A drag is ours: it scrolls what
// lies under it, or moves a slider, and never presses anything.

import { element } from "./app.js";

/** A finger that has moved fewer pixels than this is still tapping. */
const SLOP = 10;
/** The speed of a flick is that of its last moments. */
const FLICK_MS = 100;
/** A glide loses two thirds of its speed in this time, as on iOS and Android. */
const GLIDE_MS = 325;
/** In pixels a millisecond. */
const SLOWEST_GLIDE = 0.05;

/** @typedef {{x: number, y: number, time: number}} Point */

/** @param {TouchEvent} event @returns {Point} */
const pointOf = (event) => ({
  x: event.changedTouches[0].pageX,
  y: event.changedTouches[0].pageY,
  time: event.timeStamp,
});

/** @param {string} type @param {Point} point */
const actAsMouse = (type, { x, y }) =>
  element("canvas").dispatchEvent(new MouseEvent(type, { clientX: x, clientY: y, bubbles: true }));

class Gestures {
  /** @type {"none" | "tap" | "stop" | "slide" | "x" | "y"} */
  #kind = "none";
  /** @type {Point[]} */
  #trail = [];
  #glide = 0;
  #app;

  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.#app = app;
  }

  /** @param {TouchEvent} event */
  start(event) {
    this.cancel(event);
    if (event.touches.length === 1) {
      this.#kind = this.#glide ? "stop" : "tap";
      this.#trail = [pointOf(event)];
    }
    cancelAnimationFrame(this.#glide);
    this.#glide = 0;
  }

  /** @param {TouchEvent} event */
  move(event) {
    const point = pointOf(event);
    const last = this.#trail[this.#trail.length - 1];
    if (this.#kind === "tap" || this.#kind === "stop") {
      const [across, down] = [Math.abs(point.x - last.x), Math.abs(point.y - last.y)];
      if (Math.max(across, down) < SLOP) {
        return;
      }
      const onSlider = this.#app.send("")._keyroute_begin_drag(last.x, last.y);
      this.#kind = across <= down ? "y" : onSlider ? "slide" : "x";
      if (this.#kind === "slide") {
        actAsMouse("mousemove", last);
        actAsMouse("mousedown", last);
      }
    }
    if (this.#kind === "slide") {
      actAsMouse("mousemove", point);
    } else if (this.#kind !== "none") {
      this.#scroll(this.#kind, last[this.#kind] - point[this.#kind]);
      this.#trail.push(point);
    }
  }

  /** @param {TouchEvent} event */
  end(event) {
    // Without this, a short drag or the touch that stops a glide would end in a click.
    if (this.#kind !== "tap" && this.#kind !== "none" && event.cancelable) {
      event.preventDefault();
    }
    const recent = this.#trail.filter((point) => event.timeStamp - point.time < FLICK_MS);
    const [first, last] = [recent[0], recent[recent.length - 1]];
    if ((this.#kind === "x" || this.#kind === "y") && first && last.time > first.time) {
      this.#glideOn(this.#kind, (first[this.#kind] - last[this.#kind]) / (last.time - first.time), performance.now());
    }
    this.cancel(event);
  }

  /** @param {TouchEvent} event */
  cancel(event) {
    if (this.#kind === "slide") {
      actAsMouse("mouseup", pointOf(event));
    }
    this.#kind = "none";
  }

  /** False if there is no more to scroll. @param {"x" | "y"} axis @param {number} pixels */
  #scroll(axis, pixels) {
    return this.#app.send("")._keyroute_scroll(axis === "y", pixels);
  }

  /** @param {"x" | "y"} axis @param {number} speed @param {number} since */
  #glideOn(axis, speed, since) {
    this.#glide = requestAnimationFrame(() => {
      const now = performance.now();
      const next = speed * Math.exp((since - now) / GLIDE_MS);
      this.#glide = 0;
      if (this.#scroll(axis, (speed - next) * GLIDE_MS) && Math.abs(next) > SLOWEST_GLIDE) {
        this.#glideOn(axis, next, now);
      }
    });
  }
}

/** A phone shows its keyboard only for a field that takes the focus during a tap. @param {import("./app.js").App} app */
function showKeyboardInFields(app) {
  const field = element("keys");
  const canvas = element("canvas");
  canvas.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") {
      field.inputMode ||= "none";
    }
  });
  canvas.addEventListener("click", () => {
    if (field.inputMode) {
      app.catchUp();
      const mode = app.program._keyroute_wants_text() ? "text" : "none";
      if (mode === "text" || field.inputMode === "text") {
        field.blur();
        field.inputMode = mode;
        field.focus({ preventScroll: true });
      }
    }
  });
}

/** @param {import("./app.js").App} app */
export function connectTouch(app) {
  const gestures = new Gestures(app);
  const canvas = element("canvas");
  for (const step of /** @type {const} */ (["start", "move", "end", "cancel"])) {
    /** @param {TouchEvent} event */
    const handle = (event) => {
      // SDL would take each touch for a press of the mouse, and keep the pinch from the browser.
      event.stopPropagation();
      gestures[step](event);
    };
    element("main").addEventListener(`touch${step}`, handle, { capture: true, passive: step !== "end" });
  }
  // Zoomed in, a finger first moves the magnified page. What is left of its way still scrolls the view.
  visualViewport?.addEventListener("resize", () => canvas.classList.toggle("zoomed", Number(visualViewport?.scale) > 1.01));
  showKeyboardInFields(app);
}
