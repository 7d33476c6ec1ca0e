// The console's own pages, for a robot that is reached by a port. They load while its Python does.

import { $ } from "../pages/dom.js";
import { useTransport } from "../pages/link.js";
import { portTransport } from "./ports.js";

let opener, begin;
const transport = portTransport(() => opener());
useTransport({ ...transport, ready: new Promise((resolve) => (begin = resolve)) });
import("../pages/main.js");

/** `openPort` is as for `portTransport`. The `video` takes the place of the robot's small frames. */
export function showConsole(openPort, video) {
  opener = openPort;
  $("screen").querySelector("video")?.remove();
  $("view").before(video);
  document.body.classList.remove("welcoming");
  begin();
}

export function showWelcome() {
  opener = () => null;
  transport.disconnect();
  document.body.classList.add("welcoming");
}
