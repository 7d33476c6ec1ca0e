// node pytest.mjs '{"runtime": FOLDER, "archives": [FILE, ...], "root": FOLDER, "options": [...]}'

import { loadInNode } from "./in_node.mjs";

const { runtime, archives, root, options } = JSON.parse(process.argv[2]);
const pyodide = await loadInNode(runtime, archives);
pyodide.mountNodeFS("/project", root);
pyodide.FS.chdir("/project");
process.exit(pyodide.runPython(`import pytest; int(pytest.main(${JSON.stringify(options)}))`));
