// Runs in the page, so that no figure includes a round trip to the driver. Times are in milliseconds.
window.stopwatch = {
  longestTask: 0,

  /** @type {File[]} */
  files: [],

  /**
   * @param {string} name
   * @returns {Promise<number>} when the mark is next recorded
   */
  mark: (name) => new Promise((resolve) => new PerformanceObserver((list, observer) => {
    for (const { startTime } of list.getEntriesByName(name)) {
      observer.disconnect();
      resolve(startTime);
    }
  }).observe({ type: "mark" })),

  /**
   * @param {() => unknown} holds
   * @returns {Promise<number>} when the first frame in which it holds has been painted
   */
  painted: (holds) => new Promise((resolve) => {
    const check = () => holds() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(check);
    requestAnimationFrame(check);
  }),

  /**
   * @param {string} type of the event that starts the clock
   * @param {() => Promise<number>} end
   * @returns {Promise<number>}
   */
  after: (type, end) => new Promise((resolve) => {
    addEventListener(type, async ({ timeStamp }) => resolve(await end() - timeStamp), { capture: true, once: true });
  }),

  /**
   * Times the next model, turning to a tab as soon as there is one.
   * @param {"Graph" | "Checkpoint" | "Weights"} name
   * @returns {Promise<number[]>} the time to the first view, and to that tab's content
   */
  async opening(name) {
    const [opened, ready] = await Promise.all([this.mark("tfloupe:open"), this.mark("tfloupe:ready")]);
    const shown = name === "Graph" ? this.mark("tfloupe:graph") : this.painted(() => document.querySelector(".list-rows [role=row]"));
    [...document.querySelectorAll("[role=tab]")].find((tab) => tab.textContent.includes(name)).click();
    return [ready - opened, await shown - opened];
  },

  /**
   * Moves something on each of 120 frames, forth and then back.
   * @param {(pixels: number) => void} move
   * @returns {Promise<number>} how many frames were dropped meanwhile, at 60 a second
   */
  async dropped(move) {
    const frames = 120, pixels = 20, nextFrame = () => new Promise(requestAnimationFrame);
    const start = await nextFrame();
    let end = start;
    for (let frame = 0; frame < frames; frame++) {
      move(frame < 0.75 * frames ? pixels : -pixels);
      end = await nextFrame();
    }
    return Math.max(0, Math.round((end - start) * 60 / 1000) - frames);
  },

  /** @returns {Promise<number>} */
  pan() {
    const stage = document.getElementById("stage");
    return this.dropped((deltaY) => stage.dispatchEvent(new WheelEvent("wheel", { deltaY, shiftKey: true })));
  },

  /** @returns {Promise<number>} */
  scroll() {
    const list = document.querySelector(".list");
    return this.dropped((pixels) => list.scrollBy(0, pixels));
  },

  /** @returns {Promise<number>} how long it takes to read the chosen checkpoint's data and do nothing with it */
  async bareRead() {
    const start = performance.now();
    let buffer = new ArrayBuffer(2 << 20);
    for (const file of this.shards()) {
      const reader = file.stream().getReader({ mode: "byob" });
      for (let done = false; !done;) ({ done, value: { buffer } } = await reader.read(new Uint8Array(buffer)));
    }
    return performance.now() - start;
  },

  /** @returns {File[]} */
  shards() {
    const shards = this.files.filter(({ name }) => name.includes(".data-"));
    return shards.length > 0 ? shards : this.files; // a frozen graph holds its own weights
  },
};

addEventListener("change", ({ target }) => stopwatch.files = [...target.files], { capture: true, once: true });
new PerformanceObserver((list) => {
  stopwatch.longestTask = Math.max(stopwatch.longestTask, ...list.getEntries().map(({ duration }) => duration));
}).observe({ type: "longtask" });
