// The worker's ports to consoles and to other robots, where there is no host. `null` closes one.
//
// Even a console's JSON goes as bytes, since Pyodide would copy a string a letter at a time.

import { release } from "./memory.mjs";

const LARGE_BYTES = 100_000; // as in a part of a file

/** `robot` calls a method of hosts/phone/standalone.py. */
export function portLink(robot) {
  const ports = new Map();
  let opened = 0;

  /** `kind` is "console" or "peer". */
  function open(port, kind, ...options) {
    const number = ++opened;
    ports.set(number, port);
    robot(`open_${kind}`, number, ...options);
    port.onmessage = ({ data }) => {
      if (data === null) {
        port.onmessage = null;
        ports.delete(number);
        robot(`close_${kind}`, number);
      } else if (data instanceof Uint8Array) {
        robot(`from_${kind}`, number, data);
        if (data.length > LARGE_BYTES) release(data.buffer);
      }
    };
  }

  const send = ([number, bytes]) => ports.get(number)?.postMessage(bytes, [bytes.buffer]);
  return { open, begin() {}, backlog: () => 0, outlets: { port: send } };
}
