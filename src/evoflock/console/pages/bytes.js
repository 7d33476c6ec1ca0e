// Bytes as they travel in JSON, and as files and pictures.

import { make } from "./dom.js";

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export const base64Of = (blob) =>
  new Promise((resolve, reject) => {
    const onload = ({ target }) => resolve(target.result.split(",")[1] ?? "");
    const onerror = ({ target }) => reject(target.error);
    Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(new Blob([blob]));
  });

export function saveFile(parts, name) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Turn a frame's RGB rows into something that a canvas can draw. */
export function frameImage(base64) {
  const rgb = bytesOf(base64);
  const image = new ImageData(80, 50);
  for (let index = 0; index < image.data.length; index++) {
    image.data[index] = index % 4 === 3 ? 255 : rgb[index - (index >> 2)];
  }
  return image;
}
