// Carries a console's port over a link. The remote numbers its ports, and only the newest is open.

const URGENT_BYTES = 64_000; // a file, or a page of pictures, holds up neither a stop nor the live view

export class Tunnel {
  #link;
  #port = null;
  #number = 0;

  /** On the robot, `openConsole()` gives the port for each one that the remote opens. */
  constructor(link, openConsole) {
    this.#link = link;
    link.addEventListener("change", () => link.up || this.#close());
    link.takers.set("console", ({ number, opens, closes }, body) => {
      if (opens) return this.#attach(number, openConsole());
      if (number !== this.#number) return;
      if (closes) this.#close();
      else this.#port?.postMessage(body, [body.buffer]);
    });
  }

  /** On the remote: return a port to the robot's console, or null while it is out of reach. */
  open() {
    if (!this.#link.up) return null;
    const { port1, port2 } = new MessageChannel();
    this.#attach(this.#number + 1, port1);
    this.#link.urgent.send({ kind: "console", number: this.#number, opens: true });
    return port2;
  }

  #attach(number, port) {
    this.#close();
    [this.#number, this.#port] = [number, port];
    port.onmessage = ({ data }) => {
      if (data === null) return this.#close();
      this.#link[data.length < URGENT_BYTES ? "urgent" : "bulk"].send({ kind: "console", number }, data);
    };
  }

  #close() {
    if (!this.#port) return;
    this.#port.postMessage(null);
    this.#port.close();
    this.#port = null;
    this.#link.urgent.send({ kind: "console", number: this.#number, closes: true });
  }
}
