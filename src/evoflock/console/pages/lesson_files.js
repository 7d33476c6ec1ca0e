// A robot's lessons go out and come in as one file, a part at a time.

import { bytesOf, saveFile } from "./bytes.js";
import { toast } from "./dialogs.js";
import { $, setShown } from "./dom.js";
import { count } from "./format.js";
import { Refusal, ask, on, state } from "./link.js";

const MAX_PART_BYTES = 600_000; // as in wire/lesson_files.py

async function save(to) {
  const parts = [];
  for (let reply = {}; !reply.last; ) {
    reply = await ask("export", { part: parts.length }, to);
    parts.push(reply.data instanceof Blob ? reply.data : new Blob([bytesOf(reply.data)])); // HTTP gives Base64
  }
  saveFile(parts, `${to.robot}.lessons`);
}

/** Yield how many lessons of each part are new. Only the robot can tell where a part ends. */
async function* send(file, check, to) {
  for (let offset = 0, part = 0; part || offset < Math.max(1, file.size); ) {
    const data = file.slice(offset, offset + MAX_PART_BYTES);
    const { size, last, lessons } = await ask("import", { data, part, check }, to);
    [offset, part] = [offset + size, last ? 0 : part + 1];
    yield lessons;
  }
}

/** All of it is checked first, so that a damaged file adds nothing. */
async function add(to, file) {
  let added = 0;
  try {
    for await (const _ of send(file, true, to));
    for await (const lessons of send(file, false, to)) added += lessons;
  } catch (error) {
    if (!added) throw error;
    throw new Refusal(`Only ${count(added, "lesson")} could be added. Add the file again for the rest. ${error.message}`);
  }
  toast(added ? `Added ${count(added, "lesson")}.` : "It holds all the lessons of that file already.");
}

async function carryOut(job, ...values) {
  $("lesson-files").ariaBusy = $("lesson-files").inert = true;
  try {
    await job({ robot: state.robot, id: state.id }, ...values);
  } finally {
    $("lesson-files").ariaBusy = $("lesson-files").inert = false;
  }
}

$("save-lessons").onclick = () => carryOut(save);
$("add-lessons").onclick = () => $("lesson-file").click();
$("lesson-file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  return file && carryOut(add, file);
};
on("presence", ({ owner }) => setShown($("lesson-files"), owner));
