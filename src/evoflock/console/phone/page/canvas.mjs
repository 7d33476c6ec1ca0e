// A video's pixels by way of a canvas, for a browser that cannot copy a VideoFrame as RGBA.
//
// Chromium caches the last 1,000 pictures that it has drawn, which would be 300 MB of frames that
// never come again. So each frame is followed by specks of an image, which push the older ones out.

const SPECKS_A_FRAME = 48;
const SIDE = 40; // specks along the image, which so has more of them than the cache holds
const SPECK = 4; // pixels. A part of an image is cached by itself only if it is drawn smaller

const canvasOf = (side) => Object.assign(document.createElement("canvas"), { width: side, height: side });

export class CanvasReader {
  #context = canvasOf(1).getContext("2d", { willReadFrequently: true });
  #clear = Object.assign(new Image(), { src: canvasOf(SIDE + SPECK).toDataURL() });
  #specks = 0;

  /** Return the ImageData of the frame that is on show. */
  read(video) {
    const [{ videoWidth: width, videoHeight: height }, context] = [video, this.#context];
    if (context.canvas.width !== width || context.canvas.height !== height) Object.assign(context.canvas, { width, height });
    context.drawImage(video, 0, 0);
    context.imageSmoothingQuality = "medium";
    for (let drawn = 0; drawn < SPECKS_A_FRAME; drawn++) {
      const speck = this.#specks++ % SIDE ** 2;
      context.drawImage(this.#clear, speck % SIDE, Math.floor(speck / SIDE), SPECK, SPECK, 0, 0, 1, 1);
    }
    return context.getImageData(0, 0, width, height);
  }
}
