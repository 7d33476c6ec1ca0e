// Keys and bytes in IndexedDB.

const PAGE = 200; // values read at once, so that a large store is never in memory twice
const [RECORDS, AFTER_RECORDS] = ["record/", "record0"]; // their keys lie between these

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

export class Store {
  #database;

  static async open() {
    const opening = indexedDB.open("evoflock", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("values");
    const store = new Store();
    store.#database = await finished(opening);
    return store;
  }

  /** Return each [key, bytes] but those of the records. */
  async others() {
    const ranges = [IDBKeyRange.upperBound(RECORDS), IDBKeyRange.lowerBound(AFTER_RECORDS)];
    return (await Promise.all(ranges.map((range) => this.#read(range)))).flat();
  }

  /** Yield the [key, bytes] of each record from that key on, in order. */
  async *records(first) {
    const read = (key, after) => this.#read(IDBKeyRange.bound(key, AFTER_RECORDS, after), PAGE);
    for (let next = read(first, false); next; ) {
      const page = await next;
      next = page.length === PAGE && read(page.at(-1)[0], true); // while Python takes these in
      yield* page;
    }
  }

  /** Return the robot's id. A new phone makes one, which it needs before its Python can start. */
  async identity() {
    const stored = await finished(this.#shelf().get("identity"));
    if (stored) return new TextDecoder().decode(stored);
    const id = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => (byte % 16).toString(16)).join("");
    await this.write([["identity", new TextEncoder().encode(id)]]);
    return id;
  }

  /** Write all of them to the disk, or none. A key without bytes is deleted. */
  async write(entries) {
    const transaction = this.#database.transaction("values", "readwrite", { durability: "strict" });
    const shelf = transaction.objectStore("values");
    for (const [key, bytes] of entries) {
      if (bytes) shelf.put(bytes, key);
      else shelf.delete(key);
    }
    await finished(transaction);
  }

  async #read(range, most) {
    const shelf = this.#shelf();
    const [keys, values] = await Promise.all([shelf.getAllKeys(range, most), shelf.getAll(range, most)].map(finished));
    return keys.map((key, place) => [key, values[place]]);
  }

  #shelf() {
    return this.#database.transaction("values").objectStore("values");
  }
}
