// Evoflock's own Python under Pyodide. Nothing here needs a browser, so the benchmark uses it too.

const BRIDGE = `
from pyodide.ffi import JsBuffer, to_js
from evoflock.hosts.phone.phone import Phone
from evoflock.hosts.phone.browser_store import BrowserStore
from evoflock.hosts.phone.standalone import StandalonePhone

def open_store(file):
    global store
    store = BrowserStore(file)

def first_needed():
    return store.first_needed()

def put_back(key, value):
    store.put_back(key, value.to_bytes())

def start(hosted, to_board, *values):
    global phone
    phone = (Phone if hosted else StandalonePhone)(store, *values)
    phone.to_board = lambda data: to_board(to_js(data))

def call(method, *values):
    plain = (value.to_bytes() if isinstance(value, JsBuffer) else value for value in values)
    return to_js([getattr(phone, method)(*plain), phone.effects()])

to_js([open_store, put_back, first_needed, start, call])
`;

const RESEED = "import random, numpy.random; random.seed(); numpy.random.seed()";

// A zip cannot hold compiled modules, so a finder leads to those that were linked at the start.
export const IMPORTS = `
import gc, sys
from importlib.machinery import ExtensionFileLoader
from importlib.util import spec_from_loader

class LinkedModules:
    @staticmethod
    def find_spec(name, *_):
        file = f"/{name}.so"
        return spec_from_loader(name, ExtensionFileLoader(name, file)) if file in LINKED else None

sys.meta_path.append(LinkedModules)
sys.path += ["/packages.zip", "/evoflock.zip"]
sys.dont_write_bytecode = True

import numpy.ma, numpy.random, evoflock.hosts.phone.phone, evoflock.hosts.phone.standalone

gc.collect()
gc.freeze()
`;

export const importPyodide = (folder) => Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(folder + name)));

/**
 * Start Python from a `folder` that hosts/pyodide/bundle.py describes. `files` has the bytes of each
 * by name. A `snapshot` of an earlier start's memory saves all the importing.
 *
 * A snapshot holds the addresses of the compiled modules. They are linked before Python starts, and
 * always in the same order, so they lie at the same addresses each time.
 */
export async function startPython([{ loadPyodide }, { default: create }], folder, files, snapshot) {
  const dynamicLibraries = [...files.keys()].filter((name) => name.endsWith(".so")).sort().map((name) => `/${name}`);
  async function createPyodideModule(settings) {
    const module = await create({ ...settings, dynamicLibraries });
    if (snapshot) module._malloc(snapshot.byteLength); // only to grow the memory, which Pyodide fails to do
    return module;
  }
  const pyodide = await loadPyodide({
    indexURL: folder,
    packageBaseUrl: folder,
    createPyodideModule,
    ...(snapshot ? { _loadSnapshot: snapshot } : { _makeSnapshot: true }),
  });
  for (const name of ["packages.zip", "evoflock.zip"]) pyodide.FS.writeFile(`/${name}`, new Uint8Array(files.get(name)));
  pyodide.runPython(snapshot ? RESEED : `LINKED = ${JSON.stringify(dynamicLibraries)}${IMPORTS}`);
  return pyodide;
}

/** The memory's unused end, which is all zeros, is left out. */
export function snapshotOf(pyodide) {
  const words = new Uint32Array(pyodide.makeMemorySnapshot().buffer);
  return new Uint8Array(words.buffer, 0, 4 * (words.findLastIndex(Boolean) + 1));
}

/**
 * Start a robot of hosts/phone on what was stored: the `others`, and the `records` from a key on.
 * Return a function that calls one of its methods with the time, hands each effect to that one of
 * the `outlets`, and returns its result.
 */
export async function startRobot(pyodide, { hosted = true, others, records, mirrorFile, name, terms, clock, outlets }) {
  const [openStore, putBack, firstNeeded, start, call] = pyodide.runPython(BRIDGE);
  openStore(mirrorFile);
  for (const [key, value] of others.splice(0)) putBack(key, value);
  for await (const [key, value] of records(firstNeeded())) putBack(key, value);
  start(hosted, outlets.board, name, JSON.stringify(terms), Date.now() / 1000 - clock());
  return (method, ...values) => {
    const [result, effects] = call(method, clock(), ...values);
    for (const [outlet, value] of effects) outlets[outlet](value);
    return result;
  };
}
