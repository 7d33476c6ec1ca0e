// Who is in the fleet, what each has taught, and the codes that bring in drivers and phones.

import { $, bar, capital, count, fill, icon, list, make, openDialog, options } from "./dom.js";
import { percent, reveal, say, toast, update } from "./dom.js";
import { MODES, ask, fetchApi, on, post, send, state } from "./link.js";
import { releaseAll } from "./wheel.js";

const PLACES = { here: "this host", phone: "a phone", away: "another host" };
const UNREACHABLE = "Other devices cannot reach this host. Start Evoflock with --host 0.0.0.0 to let them.";

async function showCode(title, text, query = "") {
  const { url, qr, reachable, trouble } = await (await fetchApi(`links${query}`)).json();
  say($("code-title"), title);
  say($("code-text"), [reachable ? text : UNREACHABLE, trouble].join(" "));
  reveal($("code-picture"), reachable);
  $("code-picture").src = qr;
  $("code-link").href = url;
  await openDialog($("code"));
}

function makeMember({ id, name, place }) {
  const button = (label, onclick, picture) => {
    const properties = { onclick, ariaLabel: `${label} ${name}`, title: `${label} ${name}` };
    return make("button", properties, picture ? icon(picture) : label);
  };
  const share = () =>
    showCode(`Drive ${name}`, "Whoever scans this can drive and teach this robot, and no more.", `?robot=${encodeURIComponent(name)}`);
  const [summary, taught, step] = [0, 1, 2].map(() => make("span", { className: "quiet" }));
  const mute = make("input", { type: "checkbox", onchange: () => ask("mute", { robot: id, muted: mute.checked }) });
  const muting = make("label", { title: "Take its lessons out of the brain of the robot on the screen" }, mute, "Mute");
  const [meter, hosted] = [bar(), place === "here" || place === "phone"];
  const drive = hosted && button("Drive", () => send("watch", { robot: name }));
  mute.ariaLabel = `Mute ${name}`;
  return make(
    "li",
    { summary, taught, step, meter, mute, muting, drive },
    make("div", {}, make("p", {}, make("b", {}, name), " ", summary), make("p", {}, taught), place && make("p", {}, meter, step)),
    make(
      "div",
      { className: "row" },
      muting,
      drive,
      hosted && button("Code to drive", share, "qr"),
      place && button("Stop", () => ask("stop", {}, name)),
    ),
  );
}

function drawMember(row, { name, place, mode, lessons, taught, in_step, share }) {
  const skills = Object.entries(taught ?? {}).map(([skill, number]) => `${skill} (${number.toLocaleString("en")})`);
  const holds = count(lessons, "lesson");
  say(row.summary, place ? `${capital(mode)} · ${PLACES[place]}` : "");
  say(row.taught, !place ? `${holds} held here` : skills.length ? `Taught: ${skills.join(", ")}` : "Not taught yet");
  if (!place) return;
  fill(row.meter, in_step);
  say(row.step, share === "none" ? `${holds}, not shared` : `${in_step < 1 ? `${percent(in_step)} in` : "In"} step · ${holds}`);
  if (row.drive) update(row.drive, { disabled: name === state.robot });
}

function drawMembers() {
  const { robots, overview, status } = state;
  if (state.panel !== "fleet" || !overview) return;
  const absent = overview.teachers
    .filter(({ id }) => !robots.some((robot) => robot.id === id))
    .map(({ id, lessons }) => ({ id, lessons, name: `Absent robot ${id.slice(0, 4)}` }));
  list($("members"), [...robots, ...absent], ({ id, name }) => `${id} ${name}`, makeMember, (row, member) => {
    drawMember(row, member);
    const muted = overview.teachers.some(({ id, muted }) => id === member.id && muted);
    if (muted !== row.muted) row.mute.checked = row.muted = muted;
    reveal(row.muting, member.id !== status.id || muted);
  });
}

export function drawFleet({ warnings }) {
  list($("warnings"), warnings, String, (text) => make("li", {}, `⚠ ${text}`));
  say($("fleet-count"), `${state.robots.length}${warnings.length ? " ⚠" : ""}`);
}

for (const event of ["robots", "overview", "panel"]) on(event, drawMembers);

options($("all-modes"), [["", "Set all here to…"], ...MODES.map((mode) => [mode, capital(mode)])]);
$("all-modes").onchange = ({ target }) => {
  send("all", { request: { type: "mode", mode: target.value } });
  target.value = "";
};
$("stop-fleet").onclick = async () => {
  releaseAll();
  await post("stop");
  toast("The whole fleet was told to stop.");
};
$("add-robot").onclick = $("notice-add").onclick = () =>
  showCode("Add a robot", "Scan this with the phone that is to be a robot, and press Start.");
