// The rear camera, as RGBA pictures that are small enough for Python to squeeze quickly.

import { CanvasReader } from "./canvas.mjs";
import { release } from "./memory.mjs";

const RGBA = { format: "RGBA" };
const REOPEN_MS = 2000;
const WANTED = { video: { facingMode: "environment", width: 320, height: 240 } };
const BUSY = "The camera is lost or busy. Close other apps that use it.";
const REMEDIES = {
  NotAllowedError: "The camera was refused. Allow it in the browser's settings for this site, and try again.",
  NotFoundError: "This device has no camera. Use one that has.",
};

export class Camera {
  trouble = "";
  onchange = () => {};
  spare = null; // a picture's bytes, to be filled again: a worker holds on to hundreds that it was sent
  #video;
  #canvas;
  #arrivedAt = null; // of a picture that has not been grabbed yet
  #onArrival = () => {};
  #request;
  #closed = false;

  constructor(video) {
    this.#video = video;
  }

  async open() {
    const stream = await navigator.mediaDevices.getUserMedia(WANTED).catch((error) => {
      throw new Error(REMEDIES[error.name] ?? BUSY);
    });
    const [track] = stream.getVideoTracks();
    track.onmute = () => this.#report(BUSY);
    track.onunmute = () => this.#report("");
    track.onended = () => this.#reopen();
    this.#video.srcObject = stream;
  }

  /** Safari plays a video only while it is on show, and pauses it when the page is hidden. */
  play() {
    const video = this.#video;
    const note = () => {
      this.#arrivedAt = performance.now();
      this.#onArrival();
      this.#request = video.requestVideoFrameCallback(note);
    };
    video.cancelVideoFrameCallback(this.#request);
    this.#request = video.requestVideoFrameCallback(note);
    video.play().catch(() => {}); // without frames the robot stands still, and says why
  }

  /**
   * Return a picture that is new, or null if none comes in that time. It has the quarter `turns` that
   * it needs, and its `age` in seconds at this call.
   */
  async grab(waitMs = 0) {
    const calledAt = performance.now();
    if (this.#video.paused && !document.hidden) this.play();
    if (this.#arrivedAt === null && !document.hidden) {
      await new Promise((resolve) => setTimeout((this.#onArrival = resolve), waitMs));
    }
    if (this.#arrivedAt === null || this.trouble || !this.#video.videoWidth) return null;
    const age = (calledAt - this.#arrivedAt) / 1000;
    this.#arrivedAt = null;
    const picture = await this.#copy().catch(() => this.#draw()).catch(() => null); // the camera has just gone
    return picture && { age, ...picture };
  }

  close() {
    this.#closed = true;
    this.#video.cancelVideoFrameCallback(this.#request);
    for (const track of this.#video.srcObject?.getTracks() ?? []) track.stop();
  }

  /** This is the cheaper way, where a browser has it. */
  async #copy() {
    const frame = new VideoFrame(this.#video);
    try {
      const { width, height } = frame.visibleRect;
      const rgba = this.#bytes(frame.allocationSize(RGBA));
      if (rgba.length !== 4 * width * height || frame.flip !== false) throw new Error("This browser cannot");
      await frame.copyTo(rgba, RGBA);
      return { rgba, width, turns: frame.rotation / 90 };
    } finally {
      frame.close();
    }
  }

  #draw() {
    const { data, width } = (this.#canvas ??= new CanvasReader()).read(this.#video);
    const rgba = this.#bytes(data.length);
    rgba.set(data);
    release(data.buffer);
    return { rgba, width, turns: 0 };
  }

  #bytes(length) {
    return this.spare?.length === length ? this.spare : new Uint8Array(length);
  }

  async #reopen() {
    this.#report(BUSY);
    await new Promise((resolve) => setTimeout(resolve, REOPEN_MS));
    if (!this.#closed) this.open().then(() => this.#report(""), () => this.#reopen());
  }

  #report(trouble) {
    this.trouble = trouble;
    this.onchange();
  }
}
