/**
 * Gives the page's Go program arguments, an exit status and the file calls of Node that it expects.
 * @param {{arguments: string[], folder: string, env: Record<string, string>, flags: Record<string, number>}} process
 */
function actAsProcess(process) {
  if (!globalThis.document) {
    // The page starts the binary in a worker too, where only its TestMain has work.
    globalThis.Go = class extends Go {
      argv = ["js", "-test.run=^$"];
    };
    return;
  }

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

  /** @type {(file: number, length: number, position: number | null) => Promise<Uint8Array>} */
  const read = async (file, length, position) => new Uint8Array(await (await call("read", { file, length, position })).arrayBuffer());

  // A round trip takes milliseconds, so the fixtures, which no test changes, are fetched once.
  /** @type {Map<string, Promise<any>>} */
  const known = new Map();
  /** @type {(path: string) => boolean} */
  const isFixture = (path) => /(^|\/)(fixtures|testdata)(\/|$)/.test(path);
  /** @type {(name: string, path: string, get?: () => Promise<any>) => Promise<any>} */
  const about = (name, path, get = () => ask(name, { path })) => {
    if (!isFixture(path)) return get();
    if (!known.has(name + path)) known.set(name + path, get());
    return known.get(name + path);
  };
  /** @type {Map<number, {path: string, content: Uint8Array, at: number}>} */
  const fixtures = new Map();
  let nextFixture = 1e6;

  /** @type {(path: string) => Promise<number>} */
  async function openFixture(path) {
    const { isFolder, size } = await about("stat", path);
    const content = isFolder ? new Uint8Array() : await about("content", path, async () => read(await ask("open", { path, flags: 0 }), size, 0));
    fixtures.set(++nextFixture, { path, content, at: 0 });
    return nextFixture;
  }

  const calls = {
    open: (path, flags) => isFixture(path) ? openFixture(path) : ask("open", { path, flags }),
    close: async (file) => fixtures.delete(file) ? null : ask("close", { file }),
    stat: (path) => about("stat", path).then(asStats),
    lstat: (path) => about("lstat", path).then(asStats),
    fstat: (file) => fixtures.has(file) ? calls.stat(fixtures.get(file).path) : ask("fstat", { file }).then(asStats),
    readdir: (path) => about("readdir", path),
    mkdir: (path) => ask("mkdir", { path }),
    unlink: (path) => ask("remove", { path }),
    rmdir: (path) => ask("remove", { path }),
    write: (file, bytes, _offset, _length, position) => ask("write", { file, position }, bytes),
    async read(file, bytes, _offset, length, position) {
      const fixture = fixtures.get(file);
      const part = fixture ? fixture.content.subarray(position ?? fixture.at).subarray(0, length) : await read(file, length, position);
      if (fixture && position === null) fixture.at += part.length;
      bytes.set(part);
      return part.length;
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
