/**
 * Gives the page's Go program arguments, an exit status and the file calls of Node that it expects.
 * @param {{arguments: string[], folder: string, env: Record<string, string>, flags: Record<string, number>}} process
 */
function actAsProcess(process) {
  if (!globalThis.document) return;

  /**
   * @param {string} name
   * @param {object} parameters those of "call" in disk.go
   * @param {Uint8Array} [body]
   * @returns {Promise<Response>}
   */
  async function call(name, parameters, body) {
    const response = await fetch(`system/${name}?${encodeURIComponent(JSON.stringify(parameters))}`, { method: "POST", body });
    const code = response.headers.get("Error-Code");
    if (code) throw Object.assign(new Error(code), { code });
    return response;
  }

  /** @type {(name: string, parameters: object, body?: Uint8Array) => Promise<any>} */
  const ask = async (...request) => (await call(...request)).json();
  /** @type {(info: {isFolder: boolean}) => object} */
  const asStats = (info) => ({ dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 0, blocks: 0, atimeMs: 0, ctimeMs: 0, ...info, isDirectory: () => info.isFolder });

  const calls = {
    open: (path, flags) => ask("open", { path, flags }),
    close: (file) => ask("close", { file }),
    stat: (path) => ask("stat", { path }).then(asStats),
    lstat: (path) => ask("lstat", { path }).then(asStats),
    fstat: (file) => ask("fstat", { file }).then(asStats),
    readdir: (path) => ask("readdir", { path }),
    mkdir: (path) => ask("mkdir", { path }),
    unlink: (path) => ask("remove", { path }),
    rmdir: (path) => ask("remove", { path }),
    write: (file, bytes, _offset, _length, position) => ask("write", { file, position }, bytes),
    async read(file, bytes, _offset, length, position) {
      const read = new Uint8Array(await (await call("read", { file, length, position })).arrayBuffer());
      bytes.set(read);
      return read.length;
    },
  };
  for (const [name, run] of Object.entries(calls)) {
    fs[name] = (...values) => {
      const done = values.pop();
      run(...values).then((result) => done(null, result), done);
    };
  }
  Object.assign(fs.constants, process.flags);
  globalThis.process.cwd = () => process.folder;

  /** @param {unknown} error */
  function crash(error) {
    console.log(error);
    call("exit", { status: 2 });
  }
  addEventListener("error", (event) => crash(event.error));
  addEventListener("unhandledrejection", (event) => crash(event.reason));

  globalThis.Go = class extends Go {
    /** @param {WebAssembly.Instance} instance */
    run(instance) {
      this.argv.push(...process.arguments);
      this.env = process.env;
      this.exit = (status) => call("exit", { status });
      super.run(instance).catch(crash);
      return new Promise(() => {});
    }
  };
}
