// Loads the program and runs it as the page. Until it is ready, this keeps what the user hands over.
"use strict";

/**
 * Files that the user has handed over, as items or as the address of a listing.
 * @typedef {object} Offer
 * @property {string} slot
 * @property {(File | FileSystemEntry | FileSystemHandle)[]} [items]
 * @property {string} [listing]
 * @property {boolean} [download] whether the listed files are fetched whole
 */

(() => {
  const build = new URL(".", document.currentScript.src).href;

  /** @type {Offer[]} */
  const early = [];

  let wasOffered = false;

  /** @type {(offer: Offer) => void} */
  let deliver = (offer) => {
    early.push(offer);
    if (document.body?.dataset.state === "empty") document.body.dataset.state = "loading";
  };

  /**
   * @param {EventTarget | null} target
   * @param {Omit<Offer, "slot">} files
   */
  function offer(target, files) {
    if (files.items?.length === 0) return;
    performance.mark("tfloupe:open");
    wasOffered = true;
    deliver({ slot: target?.closest?.("[data-slot]")?.dataset.slot ?? "", ...files });
  }

  /** @param {boolean} over whether files are being held over the page */
  const showDragging = (over) => document.documentElement.toggleAttribute("data-dragging", over);

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = "copy";
    showDragging(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || showDragging(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    // The items are gone once this handler returns.
    const items = [...event.dataTransfer.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? entry : item.getAsFile();
    });
    offer(event.target, { items: items.filter(Boolean) });
    showDragging(false);
  });
  addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    offer(target, { items: [...target.files] });
    target.value = ""; // so that choosing the same files again is a change
  });
  addEventListener("click", ({ target }) => {
    if (target.closest?.("[data-example]")) offer(target, { listing: build + "example.json", download: true });
    const input = target.closest?.("[data-choose]")?.dataset.choose;
    if (input) document.getElementById(input).click();
  }, { capture: true });
  window.launchQueue?.setConsumer(({ files }) => offer(null, { items: [...files] }));

  const token = new URLSearchParams(location.search).get("token");
  if (token) offer(null, { listing: new URL(`model/${encodeURIComponent(token)}/`, location.href).href });

  /** @param {string} name */
  async function get(name) {
    const response = await fetch(build + name);
    if (!response.ok) throw new Error(`the server answers ${response.status} for ${name}`);
    return response;
  }

  /** @returns {Promise<WebAssembly.Module>} */
  async function compile() {
    // The service worker keeps the program unpacked, so that the browser can keep its machine code with it.
    const response = await get("tfloupe.pack");
    if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
    const worker = new Worker(build + "unpack.js");
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(message ?? "unpack.js did not load"));
      new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer()
        .then((streams) => worker.postMessage(streams, [streams]), reject);
    }).finally(() => worker.terminate());
  }

  /** @returns {Promise<ServiceWorkerRegistration>} pending for ever where there are no service workers */
  const register = () => new Promise((resolve) => {
    // Storing the build would compete with a model that is opening.
    setTimeout(() => navigator.serviceWorker?.register("service-worker.js").then(resolve, console.warn), wasOffered ? 1500 : 0);
  });

  /**
   * @param {ServiceWorkerRegistration} registration
   * @returns {Promise<() => void>} once another build is stored, a function that switches to it
   */
  const findUpdate = (registration) => new Promise((resolve) => {
    const apply = () => {
      if (!registration.waiting) return location.reload(); // another tab has switched already
      registration.waiting.addEventListener("statechange", () => location.reload());
      registration.waiting.postMessage("activate");
    };
    const check = () => registration.waiting && registration.active && resolve(apply);
    const watch = () => registration.installing?.addEventListener("statechange", check);
    registration.addEventListener("updatefound", watch);
    watch();
    check();
  });

  /** @type {Promise<Event>} */
  const installable = new Promise((resolve) => addEventListener("beforeinstallprompt", resolve));

  /**
   * @param {WebAssembly.Module} module
   * @param {string} script
   * @returns {{worker: Worker, port: MessagePort}}
   */
  function startWorker(module, script, worker = new Worker(script)) {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage({ module, build, script, port: port2, isAheadOfUser: !wasOffered }, [port2]);
    return { worker, port: port1 };
  }

  /**
   * A worker needs the page's thread in order to start, so the first one starts before the program takes that thread.
   * @returns {Promise<{script: string, worker: Worker}>}
   */
  async function loadWorker() {
    const scripts = await Promise.all(["wasm_exec.js", "worker.js"].map(async (name) => (await get(name)).text()));
    // A worker inherits the page's Content-Security-Policy only if it comes from a blob: URL.
    const script = URL.createObjectURL(new Blob(scripts, { type: "text/javascript" }));
    return { script, worker: new Worker(script) };
  }

  /** @returns {Promise<never>} which rejects if the program cannot run, or ends */
  async function start() {
    const [module, { script, worker }] = await Promise.all([
      compile(),
      loadWorker(),
      new Promise((resolve) => addEventListener("DOMContentLoaded", () => resolve(""))),
    ]);
    const unclaimed = [startWorker(module, script, worker)];
    const registered = register();
    window.tfloupe = {
      installable,
      offline: registered.then(() => navigator.serviceWorker.ready),
      update: registered.then(findUpdate),

      /** @param {(offer: Offer) => void} receive */
      onOffer(receive) {
        deliver = receive;
        queueMicrotask(() => early.splice(0).forEach((offer) => receive(offer)));
      },

      startWorker: () => unclaimed.pop() ?? startWorker(module, script),
    };
    const go = new Go();
    const instance = await WebAssembly.instantiate(module, go.importObject);
    instance.exports.mem.grow(600); // 40 MB, as in worker.js
    await new Promise((resolve) => setTimeout(resolve)); // in one task, the two would be a long one
    await go.run(instance);
    throw new Error("the program ended");
  }

  start().catch((error) => {
    console.error(error);
    const alert = document.createElement("p");
    alert.role = "alert";
    alert.textContent = `tfloupe cannot run: ${error.message}. Reload the page to try again.`;
    const show = () => {
      document.body.prepend(alert);
      document.body.dataset.state = "error";
    };
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", show);
    else show();
  });
})();
