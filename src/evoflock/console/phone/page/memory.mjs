// A browser frees a buffer only when it next collects garbage, by when 100 MB of them may have piled up.

/**
 * Free an ArrayBuffer now, by sending it to a closed port. Firefox keeps it for good if that port
 * is closed only afterwards, and Chromium frees nothing on `buffer.transfer(0)`.
 */
export function release(buffer) {
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, [buffer]);
  port1.close();
}
