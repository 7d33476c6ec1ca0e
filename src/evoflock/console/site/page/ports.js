// The console's transport over a MessagePort, to hosts/phone/port_viewer.py. `null` closes a port.

import { base64Of, bytesOf } from "../pages/bytes.js";

const MAX_BRAIN_BYTES = 16_000_000;

/** Turn a request of the HTTP interface into the fields of a call. */
async function callFor(path, { method, body }) {
  const { pathname, searchParams } = new URL(path, "http://robot");
  const call = { verb: pathname.split("/").pop(), id: searchParams.get("id") ?? "", body };
  if (searchParams.has("heard")) call.heard = Number(searchParams.get("heard"));
  return method === "PUT" ? { ...call, verb: "load", body: JSON.stringify({ data: await base64Of(body) }) } : call;
}

const responseOf = ({ status, reply }) =>
  new Response(reply.type === "file" ? bytesOf(reply.data) : JSON.stringify(reply), { status });

function post(port, text) {
  const bytes = new TextEncoder().encode(text);
  port.postMessage(bytes, [bytes.buffer]);
}

/** `openPort` returns a new port to the robot, or null while there is no way to it. */
export function portTransport(openPort) {
  const calls = new Map(); // that wait for their answer, by number
  let port = null;
  let made = 0;

  function open() {
    const own = (port = openPort());
    const socket = { readyState: own ? WebSocket.OPEN : WebSocket.CLOSED, send: (text) => post(own, text) };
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
      const text = new TextDecoder().decode(data);
      const message = JSON.parse(text);
      if (message.type === "answer") calls.get(message.number)?.resolve(responseOf(message));
      else socket.onmessage({ data: text });
    };
    return socket;
  }

  async function fetch(path, options) {
    if (options.body?.size > MAX_BRAIN_BYTES) return responseOf({ status: 413, reply: { error: "That file is too large to be a brain." } });
    const [call, number] = [await callFor(path, options), ++made];
    return new Promise((resolve, reject) => {
      calls.set(number, { resolve, reject });
      options.signal?.addEventListener("abort", reject);
      post(port, JSON.stringify({ type: "call", number, ...call }));
    }).finally(() => calls.delete(number));
  }

  return { open, fetch };
}
