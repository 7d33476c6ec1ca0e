// The file of hosts/phone/mirror.py. It is the only storage that a worker can read without waiting.

const TRIES = 30;
const RETRY_MS = 100;

/** The worker of the page before this one may need a moment to let go of it. */
async function open(tries) {
  const file = await (await navigator.storage.getDirectory()).getFileHandle("evoflock-mirror", { create: true });
  try {
    return await file.createSyncAccessHandle();
  } catch (error) {
    if (!tries || !["NoModificationAllowedError", "InvalidStateError"].includes(error.name)) throw error;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return open(tries - 1);
  }
}

/** Return a `MirrorFile`, or undefined where the browser gives no files, as in some private tabs. */
export async function openMirrorFile() {
  const handle = await open(TRIES).catch(() => null);
  if (!handle) return undefined;

  const orZero = (step) => (...values) => {
    try {
      return step(...values);
    } catch {
      return 0;
    }
  };
  /** It works on Python's own memory, and so leaves no garbage. */
  const moving = (method) => (bytes, at) => {
    const view = bytes.getBuffer();
    try {
      return handle[method](view.data, { at });
    } finally {
      view.release();
    }
  };
  return {
    size: orZero(() => handle.getSize()),
    read: orZero(moving("read")),
    write: orZero(moving("write")),
    truncate: orZero((size) => handle.truncate(size)),
    flush: orZero(() => handle.flush()),
  };
}
