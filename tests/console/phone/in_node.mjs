// Pyodide under Node, with the same files that a phone loads.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { install } from "../../../src/evoflock/console/phone/page/python.mjs";

// Node would print the line at fault, and Pyodide is a megabyte on one line.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

export async function loadInNode(runtime, archives) {
  const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
  const pyodide = await loadPyodide({ indexURL: runtime });
  install(pyodide, archives.map((path) => new Uint8Array(readFileSync(path))));
  pyodide.runPython("import sys; sys.dont_write_bytecode = True");
  return pyodide;
}
