// The robot's loop, its links and its store. All that it decides is decided in Python.

import { loadPython } from "./download.mjs";
import { hostLink } from "./host.mjs";
import { openMirrorFile } from "./mirror.mjs";
import { portLink } from "./ports.mjs";
import { startRobot } from "./python.mjs";
import { Store } from "./store.mjs";

const TICK_SECONDS = 0.046; // so that twenty a second are left when a few are lost
const QUIET_TICKS = 30; // at the start, in which it does not learn, so that its console comes up first

const clock = () => performance.now() / 1000;
const tell = (kind) => (value) => postMessage([kind, value]);
let robot = () => {};
let ticks = 0;
let python, link, onPicture;

/** A Python error's last line says what is wrong. */
function fail(error) {
  robot = () => {};
  const cause = String(error.message).trim().split("\n").pop().replace(/^evoflock\S+: /, "");
  tell("failed")(`The robot has stopped: ${cause.replace(/\.?$/, ".")}`);
}
addEventListener("unhandledrejection", (event) => fail(event.reason));
addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error ?? event);
});

addEventListener("message", ({ data }) => {
  if (data.load) python = loadPython(data.load, tell("loading"));
  else if (data.start) run(data.start);
  else if (data.open) link.open(...data.open);
  else if (data.method) robot(data.method, ...data.values);
  else onPicture(data);
});

/** Let waiting messages in. A timer would add 4 ms to every slice of learning. */
const turn = new MessageChannel();
const nextTurn = () =>
  new Promise((resolve) => {
    turn.port1.onmessage = resolve;
    turn.port2.postMessage(0);
  });

const work = () => ticks > QUIET_TICKS && robot("work");

/** The page answers each tick, so if either side hangs the board's heartbeat ends. */
async function look() {
  let isAnswered = false;
  const answer = new Promise((resolve) => (onPicture = resolve)).finally(() => (isAnswered = true));
  tell("look")(clock());
  while (!isAnswered && work()) await nextTurn();
  return answer;
}

/** With no `token` there is no host. */
async function run({ token, name, terms }) {
  const store = await Store.open();
  const [others, mirrorFile, pyodide] = await Promise.all([store.others(), openMirrorFile(), python]);
  const records = (first) => store.records(first);
  const call = (...values) => robot(...values);
  link = token ? hostLink(token, call) : portLink(call);
  const outlets = {
    ...link.outlets,
    board: tell("board"),
    rest: tell("rest"),
    screen: tell("screen"),
    store: (entries) => store.write(entries).then(() => robot("written", true), () => robot("written", false)),
  };
  robot = await startRobot(pyodide, { hosted: Boolean(token), others, records, mirrorFile, name, terms, clock, outlets });
  link.begin();
  for (let due = clock(); ; ticks++) {
    due = Math.max(due + TICK_SECONDS, clock() - TICK_SECONDS); // it makes up for one late tick, and no more
    const { picture, asked } = await look();
    if (picture) robot("see", picture.rgba, picture.width, picture.turns, clock() - asked + picture.age);
    if (picture) postMessage(["spent", picture.rgba], [picture.rgba.buffer]);
    robot("tick", link.backlog());
    while (clock() < due && work()) await nextTurn();
    if (clock() < due) await new Promise((resolve) => setTimeout(resolve, 1000 * (due - clock())));
  }
}
