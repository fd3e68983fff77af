// Stores one build as a whole and serves it, with or without the server.
"use strict";

const build = "{{build}}";

/** @type {string[]} */
const files = ["{{files}}"];

importScripts(`public/${build}/unpack.js`);

// Copies of the site under other paths share this origin's caches.
const prefix = `tfloupe ${registration.scope} `;
const page = new URL(registration.scope);

/** @returns {Promise<void>} */
async function store() {
  // The page has just fetched some of this build's own folder, where no file ever changes.
  const responses = await Promise.all(files.map((file) => fetch(file, { cache: file.includes(build) ? "default" : "no-cache" })
    .then(async (response) => {
      if (!response.ok) throw new Error(`the server answers ${response.status} for ${file}`);
      if (file.endsWith(".pack")) {
        const streams = await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
        return new Response(unpack(streams), { headers: { "Content-Type": "application/wasm" } });
      }
      // A copy, because a browser refuses to show a stored response that came by a redirect.
      return new Response(await response.blob(), { headers: response.headers });
    })));
  const markup = await responses[files.indexOf("./")].clone().text();
  if (!markup.includes(build)) throw new Error("the server has the page of another build");

  const cache = await caches.open(prefix + build);
  await Promise.all(files.map((file, i) => cache.put(file, responses[i])));
}

/** Drops earlier builds, unless a tab may still be running one. */
async function dropEarlierBuilds() {
  const tabs = await clients.matchAll();
  if (tabs.length > 1) return;
  const names = (await caches.keys()).filter((name) => name.startsWith(prefix)); // oldest first
  await Promise.all(names.slice(0, Math.max(0, names.indexOf(prefix + build))).map((name) => caches.delete(name)));
}

addEventListener("install", (event) => event.waitUntil(store()));
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("message", (event) => event.data === "activate" && skipWaiting());

addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (event.request.method !== "GET" || !url.href.startsWith(page.href)) return;
  const name = url.pathname.slice(page.pathname.length);

  /**
   * @param {string} file
   * @param {string} [cacheName] the default is every cache
   */
  const serve = (file, cacheName) =>
    event.respondWith(caches.match(file, { cacheName, ignoreVary: true }).then((stored) => stored ?? fetch(event.request)));

  if (name === "" || name === "index.html") {
    serve("./", prefix + build);
    event.waitUntil(dropEarlierBuilds());
  } else if (files.includes(name)) {
    serve(name, prefix + build);
  } else if (name.startsWith("public/")) {
    serve(name); // for a tab that runs an earlier build
  }
});
