// The console's transport over a MessagePort, to hosts/phone/port_viewer.py. `null` closes a port.

import { release } from "../phone/memory.mjs";

const MAX_BRAIN_BYTES = 16_000_000;
const NEWLINE = 10;

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder().decode(bytes);
const post = (port, bytes) => port.postMessage(bytes, [bytes.buffer]);

/** Turn a request of the HTTP interface into a call, and the file that may follow it. */
async function callFor(number, path, { method, body, json }) {
  const { pathname, searchParams } = new URL(path, "http://robot");
  const [verb, file] = method === "PUT" ? ["load", body] : [pathname.split("/").pop(), json?.data];
  const call = { type: "call", number, verb, id: searchParams.get("id") ?? "", body: JSON.stringify({ ...json, data: file && "" }) };
  if (searchParams.has("heard")) call.heard = Number(searchParams.get("heard"));
  const text = JSON.stringify(call);
  return file ? new Uint8Array(await new Blob([text, "\n", file]).arrayBuffer()) : encode(text);
}

/** As much of a Response as the pages use. A real one would copy each reply three more times. */
const responseOf = ({ status, reply }) => ({ status, ok: status === 200, json: async () => reply, blob: async () => reply.data });

/** Return a message's text, and the Blob of the file that may follow it. */
function split(data) {
  const end = data.indexOf(NEWLINE);
  if (end < 0) return [decode(data)];
  const parts = [decode(data.subarray(0, end)), new Blob([data.subarray(end + 1)])];
  release(data.buffer);
  return parts;
}

/** `openPort` returns a new port to the robot, or null while there is no way to it. */
export function portTransport(openPort) {
  const calls = new Map(); // that wait for their answer, by number
  let port = null;
  let made = 0;

  function open() {
    const own = (port = openPort());
    const socket = { readyState: own ? WebSocket.OPEN : WebSocket.CLOSED, send: (text) => post(own, encode(text)) };
    socket.close = () => {
      if (socket.readyState === WebSocket.CLOSED) return;
      socket.readyState = WebSocket.CLOSED;
      own.postMessage(null);
      own.onmessage = port = null;
      for (const { reject } of calls.values()) reject();
    };
    queueMicrotask(() => (own ? socket.onopen() : socket.onclose()));
    if (!own) return socket;
    own.onmessage = ({ data }) => {
      if (data === null) return socket.onclose();
      const [text, file] = split(data);
      const message = JSON.parse(text);
      if (file) message.reply.data = file;
      if (message.type === "answer") calls.get(message.number)?.resolve(responseOf(message));
      else socket.onmessage({ data: text });
    };
    return socket;
  }

  async function fetch(path, options) {
    if (options.body?.size > MAX_BRAIN_BYTES) return responseOf({ status: 413, reply: { error: "That file is too large to be a brain." } });
    const number = ++made;
    const call = await callFor(number, path, options);
    const abort = () => calls.get(number).reject();
    options.signal?.addEventListener("abort", abort);
    return new Promise((resolve, reject) => {
      calls.set(number, { resolve, reject });
      post(port, call);
    }).finally(() => {
      calls.delete(number);
      options.signal?.removeEventListener("abort", abort); // or its timer keeps the request and the reply in memory
    });
  }

  /** Act as if the far end had closed the port, which a worker that has ended cannot do. */
  const disconnect = () => port?.onmessage({ data: null });

  return { open, fetch, disconnect };
}
