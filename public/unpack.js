// Restores the packed program: as a worker of its own, which also compiles it, and in the service worker.
// Package pack describes the format.
"use strict";

/**
 * @typedef {object} Header
 * @property {number} size
 * @property {number} steps
 * @property {{prefix: number[], operand: number, length: number}[]} codes
 */

/**
 * @param {ArrayBuffer} streams the pack, gunzipped
 * @returns {Uint8Array}
 */
function unpack(streams) {
  const input = new Uint8Array(streams);
  const start = input.indexOf("\n".charCodeAt(0)) + 1;
  /** @type {Header} */
  const header = JSON.parse(new TextDecoder().decode(input.subarray(0, start)));
  return restore(header, input, start);
}

/**
 * @param {Header} header
 * @param {Uint8Array} input
 * @param {number} start where the codes are in input
 * @returns {Uint8Array}
 */
function restore(header, input, start) {
  const NUMBER = 1, NEARBY = 2, LITERAL = 3, MORE = 0x80;
  const end = start + header.steps;
  let next = end;
  const codes = header.codes.map(({ prefix, operand, length }) => (
    { prefix: Uint8Array.from(prefix), operand, at: (next += length) - length, last: new Uint8Array(10) }
  ));
  const lengths = new DataView(input.buffer);
  const output = new Uint8Array(header.size);
  let written = 0;
  for (let step = start; step < end; step++) {
    const code = codes[input[step]];
    for (let i = 0; i < code.prefix.length; i++) output[written++] = code.prefix[i];
    if (code.operand === NUMBER) {
      while ((output[written++] = input[code.at++]) & MORE);
    } else if (code.operand === NEARBY) {
      for (let i = 0; (output[written++] = code.last[i] += input[code.at++]) & MORE; i++);
    } else if (code.operand === LITERAL) {
      const length = lengths.getUint32(code.at, true);
      output.set(input.subarray(code.at += 4, code.at += length), written);
      written += length;
    }
  }
  return output;
}

if (!self.registration) {
  /** @param {MessageEvent<ArrayBuffer>} event */
  onmessage = ({ data }) => WebAssembly.compile(unpack(data)).then((module) => postMessage(module)).catch(reportError);
}
