// The rear camera, as RGBA pictures that are small enough for Python to squeeze quickly.

const LONG_SIDE = 320;
const REOPEN_MS = 2000;
const WANTED = { video: { facingMode: "environment", width: 640, height: 480 } };
const BUSY = "The camera is lost or busy. Close other apps that use it.";
const REMEDIES = {
  NotAllowedError: "The camera was refused. Allow it in the browser's settings for this site, and press Start.",
  NotFoundError: "This device has no camera. Use one that has.",
};

export class Camera {
  trouble = "";
  onchange = () => {};
  #video;
  #canvas = document.createElement("canvas");
  #context = this.#canvas.getContext("2d", { willReadFrequently: true });
  #arrivedAt = null; // of a picture that has not been grabbed yet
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
      this.#request = video.requestVideoFrameCallback(note);
    };
    video.cancelVideoFrameCallback(this.#request);
    this.#request = video.requestVideoFrameCallback(note);
    video.play().catch(() => {}); // without frames the robot stands still, and says why
  }

  /** Return the newest picture and its age in seconds, or null if there is no new one. */
  grab() {
    const { videoWidth, videoHeight, paused } = this.#video;
    if (paused && !document.hidden) this.play();
    if (this.#arrivedAt === null || this.trouble || !videoWidth) return null;
    const scale = Math.min(1, LONG_SIDE / Math.max(videoWidth, videoHeight));
    const [width, height] = [videoWidth, videoHeight].map((side) => Math.round(side * scale));
    if (this.#canvas.width !== width || this.#canvas.height !== height) {
      Object.assign(this.#canvas, { width, height });
    }
    this.#context.drawImage(this.#video, 0, 0, width, height);
    const age = (performance.now() - this.#arrivedAt) / 1000;
    this.#arrivedAt = null;
    return { rgba: new Uint8Array(this.#context.getImageData(0, 0, width, height).data.buffer), width, age };
  }

  close() {
    this.#closed = true;
    this.#video.cancelVideoFrameCallback(this.#request);
    for (const track of this.#video.srcObject?.getTracks() ?? []) track.stop();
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
