// Runs phone_course.py under Pyodide, through the same bridge as a phone's worker. See phone.py.

import { startRobot } from "../src/evoflock/console/phone/page/python.mjs";
import { loadInNode } from "../tests/console/phone/in_node.mjs";

const { scratch, minutes } = JSON.parse(process.argv[2]);
const pyodide = await loadInNode(scratch);
pyodide.mountNodeFS("/benchmarks", import.meta.dirname);
pyodide.mountNodeFS("/scratch", scratch);
const course = pyodide.runPython("sys.path.append('/benchmarks'); import phone_course; phone_course");

let writing = false;
const ignore = () => {};
const outlets = { host: ignore, board: ignore, rest: ignore, screen: ignore, store: () => (writing = true) };
const call = await startRobot(pyodide, { others: [], records: () => [], name: "phone", terms: {}, clock: course.clock, outlets });

function robot(...values) {
  const result = call(...values);
  if (writing) {
    writing = false;
    robot("written", true);
  }
  return result;
}

const megabytes = () => process.memoryUsage.rss() / 1e6;
console.log(course.measure(robot, pyodide.globals.get("phone"), megabytes, minutes));
