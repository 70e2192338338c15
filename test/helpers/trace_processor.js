// Usage: node trace_processor.js FOLDER TRACE QUERY...
// Loads a trace in Perfetto's trace processor, whose WebAssembly build is in FOLDER, and prints the
// rows of each SQL query as a line of JSON.
'use strict';

const fs = require('fs');
const path = require('path');
const v8 = require('v8');
const vm = require('vm');

const [folder, trace, ...queries] = process.argv.slice(2);

// The parts of Perfetto's RPC schema that are used here.
const METHOD = {
  append: 1,
  finish: 2,
  query: 3
};
const RPC = {
  sequence: 1,
  method: 2,
  bytes: 101,
  query: 103,
  appended: 201,
  result: 203
};
const RESULT = {
  column: 1,
  error: 2,
  batch: 3
};
const BATCH = {
  kinds: 1,
  integers: 2,
  doubles: 3,
  strings: 5
};
const CELL = {
  null: 1,
  integer: 2,
  double: 3,
  string: 4
};

function varint(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

function encode(field, value) {
  if (typeof value === 'number') return Buffer.from([...varint(field * 8), ...varint(value)]);
  return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(value.length)]), value]);
}

class Cursor {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  varint() {
    for (let value = 0n, shift = 0n;; shift += 7n) {
      const byte = this.bytes.readUInt8(this.at++);
      value |= BigInt(byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  take(size) {
    return this.bytes.subarray(this.at, (this.at += size));
  }
}

// Every value of one field. Replies hold only varints and fields with a length.
function values(message, field) {
  const found = [];
  for (const cursor = new Cursor(message); cursor.at < message.length;) {
    const [key, number] = [Number(cursor.varint()), cursor.varint()];
    const value = key % 8 === 2 ? cursor.take(Number(number)) : number;
    if (key >> 3 === field) found.push(value);
  }
  return found;
}

// As JSON, so that 64-bit integers stay exact.
function cells(batch) {
  const packed = (field) => Buffer.concat(values(batch, field));
  const integers = new Cursor(packed(BATCH.integers));
  const doubles = new Cursor(packed(BATCH.doubles));
  const strings = packed(BATCH.strings).toString().split('\0').values();
  const readers = {
    [CELL.null]: () => 'null',
    [CELL.integer]: () => BigInt.asIntN(64, integers.varint()).toString(),
    [CELL.double]: () => JSON.stringify(doubles.take(8).readDoubleLE()),
    [CELL.string]: () => JSON.stringify(strings.next().value),
  };
  return [...packed(BATCH.kinds)].map((kind) => readers[kind]());
}

// The bundle expects to be a web worker, and reads its WebAssembly through XMLHttpRequest.
async function startEngine() {
  Object.assign(globalThis, {
    self: globalThis,
    location: {href: ''},
    importScripts() {},
    XMLHttpRequest: class {
      open(_, name) {
        this.file = path.join(folder, path.basename(name));
      } send() {
        this.response = fs.readFileSync(this.file);
      }
    },
  });
  console.log = console.error;
  // Traces are small, so compiling the engine would take longer than running it.
  v8.setFlagsFromString('--wasm-lazy-compilation --wasm-lazy-validation --liftoff-only');
  vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
  await new Promise(setImmediate);

  const received = [];
  const port = {postMessage: (bytes) => received.push(Buffer.from(bytes))};
  globalThis.onmessage({data: port});
  let sequence = 0;
  return (method, ...fields) => {
    const head = [encode(RPC.sequence, sequence++), encode(RPC.method, method)];
    port.onmessage({data: new Uint8Array(encode(1, Buffer.concat([...head, ...fields])))});
    return values(Buffer.concat(received.splice(0)), 1);
  };
}

function within(messages, field) {
  return messages.flatMap((message) => values(message, field));
}

function throwIfAny(errors, context) {
  if (errors.join('')) throw new Error(`${context}: ${errors.join('')}`);
}

function query(call, sql) {
  const replies = call(METHOD.query, encode(RPC.query, encode(1, Buffer.from(sql))));
  const results = within(replies, RPC.result);
  throwIfAny(within(results, RESULT.error), sql);
  const width = within(results, RESULT.column).length;
  const all = within(results, RESULT.batch).flatMap(cells);
  const rows = [];
  for (let at = 0; at < all.length; at += width) rows.push(`[${all.slice(at, at + width)}]`);
  return `[${rows}]\n`;
}

startEngine().then((call) => {
  const replies = call(METHOD.append, encode(RPC.bytes, fs.readFileSync(trace)));
  throwIfAny(within(within(replies, RPC.appended), 2), trace);
  call(METHOD.finish);
  for (const sql of queries) process.stdout.write(query(call, sql));
});
