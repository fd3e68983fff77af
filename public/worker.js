// Runs a compiled program in a worker. The page joins this to wasm_exec.js.

/**
 * What the program finds as the global "tfloupe".
 * @typedef {object} Start
 * @property {WebAssembly.Module} module
 * @property {MessagePort} [port] its line to the page
 * @property {string} [build] the address of this build's files
 * @property {string} [script] the address of this script, for starting another worker
 * @property {boolean} [isAheadOfUser] whether no files have been handed over yet
 */

/** @param {MessageEvent<Start>} event */
onmessage = async ({ data: start }) => {
  self.tfloupe = start;

  /** @param {string} reason */
  const die = (reason) => (start.port ?? self).postMessage({ type: "died", reason });
  addEventListener("error", (event) => {
    event.preventDefault();
    die(event.message);
  });
  addEventListener("unhandledrejection", (event) => die(String(event.reason)));

  const go = new Go();
  go.exit = () => die("it ran out of memory, or into a bug of its own");
  const instance = await WebAssembly.instantiate(start.module, go.importObject);
  instance.exports.mem.grow(2500); // 160 MB at once, since each growth makes the browser collect its own garbage
  go.run(instance);
};
