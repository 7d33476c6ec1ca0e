// Starts the console, and draws its frame: the header, notices and the choice of panel.

import { drawArena } from "./arena.js";
import "./brain.js";
import "./calibration.js";
import "./codes.js";
import { drawControls } from "./controls.js";
import { drawCurve } from "./curve.js";
import { openDialog, toast } from "./dialogs.js";
import { $, pauseClicks, setOptions, setPressed, setShown, setText, update } from "./dom.js";
import "./double_clicks.js";
import { drawFleet } from "./fleet.js";
import { compact } from "./format.js";
import { drawGuide } from "./guide.js";
import { icon } from "./icons.js";
import "./lesson_files.js";
import "./lessons.js";
import { Refusal, connect, emit, on, send, state } from "./link.js";
import { drawClass } from "./pupil.js";
import { drawTesting } from "./testing.js";
import { drawView } from "./view.js";

const tabs = [...document.querySelectorAll("[data-panel]")];
let chosenPanel;

function notice(title, text = "", busy = false) {
  setText($("notice-title"), title);
  setText($("notice-text"), text);
  setShown($("notice-progress"), busy);
  for (const id of ["notice-add", "notice-certificate"]) setShown($(id), false);
  setShown($("notice"), true);
  setShown(document.querySelector("main"), false);
}

function drawTabs({ arena, classroom, overview, owner, status }) {
  const [mayEdit, calibration] = [owner || classroom?.pupil, owner && overview?.calibration];
  const offered = { arena, testing: arena, lessons: mayEdit, brain: mayEdit, fleet: owner && !classroom, class: classroom, calibration };
  const usable = tabs.filter((tab) => offered[tab.dataset.panel]);
  const untried = offered.calibration && !overview.calibrated && !overview.skills.length;
  if (untried) chosenPanel ??= "calibration";
  const wanted = chosenPanel ?? (!status && !overview && "fleet");
  const panel = (usable.find((tab) => tab.dataset.panel === wanted) ?? usable[0])?.dataset.panel;
  setShown($("panels"), panel);
  for (const tab of tabs) {
    setShown(tab, usable.includes(tab));
    setPressed(tab, tab.dataset.panel === panel);
    setShown($(tab.dataset.panel), tab.dataset.panel === panel);
    update($(tab.dataset.panel), { inert: !status && !["arena", "fleet"].includes(tab.dataset.panel) });
  }
  if (panel !== state.panel) {
    state.panel = panel;
    emit("panel");
  }
}

function drawRobotList({ robots, robot, id = "" }) {
  const hosted = robots.filter(({ place }) => place !== "away").map((one) => [one.id, one.name]);
  const away = hosted.some(([one]) => one === id) ? [] : [[id, robot ? `${robot} (away)` : "No robot"]];
  setOptions($("robot"), [...hosted, ...away]);
  if (document.activeElement !== $("robot")) update($("robot"), { value: id });
}

function whyNoRobot({ lost, starting, robot }) {
  if (lost) return "The connection is lost. Trying again…";
  if (starting) return `Evoflock is getting ready. ${starting}…`;
  return robot ? `${robot} is away. This page waits for it, and drives no other.` : "No robot is connected.";
}

function lackOfMotors({ robots, id, overview }) {
  const lacking = overview && !overview.calibration && robots.some((one) => one.id === id && one.place === "phone");
  return lacking ? "This phone has no motors, so it cannot move. Connect them on the phone's own screen." : "";
}

/** Once the controls are up they stay, so that nothing else comes under a thumb. */
async function draw() {
  const { status, starting, lost, owner, id, phones } = state;
  const main = document.querySelector("main");
  if (main.hidden && lost) return notice("Connecting", whyNoRobot(state), true);
  if (main.hidden && starting) return notice("Getting ready", `${starting}…`, true);
  if (main.hidden && !id && !phones.length) {
    notice("No robot is here yet", owner ? "To make a phone a robot, press the button and scan the code." : "This link's robot is away.");
    return setShown($("notice-add"), owner);
  }
  if (main.hidden) pauseClicks(main);
  setShown($("notice"), false);
  for (const part of [main, $("robot")]) setShown(part, true);
  update(document, { title: state.robot ? `${state.robot} · Evoflock` : "Evoflock" });
  const trouble = status ? state.trouble || status.trouble || lackOfMotors(state) : whyNoRobot(state);
  setText($("trouble"), trouble);
  setShown($("trouble"), trouble);
  setText($("gauges"), Object.entries(status?.gauges ?? {}).map((pair) => pair.join(" ")).join(" · "));
  for (const part of [drawRobotList, drawTabs, drawControls, drawGuide, drawArena, drawTesting, drawFleet, drawClass]) part(state);
  if (status) {
    setText($("lesson-count"), compact(status.lessons));
    drawCurve(state);
  }
  await drawView(state);
}

for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
for (const tab of tabs) {
  tab.onclick = () => {
    chosenPanel = tab.dataset.panel;
    drawTabs(state);
  };
}
$("help").onclick = () => openDialog($("keys"));
$("robot").onchange = () => send("watch", { id: $("robot").value });

on("distrusted", () => {
  const how = "On an iPhone, install it in Settings, and turn it on under General, About, Certificate Trust Settings.";
  notice("This browser must trust the computer's certificate", how);
  setShown($("notice-certificate"), true);
});
on("locked", () => {
  if (location.pathname === "/console") return location.replace("/"); // where a pupil joins the class
  notice("This page needs its link", "Open the whole link that Evoflock printed when it started, or scan its code.");
});
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(event.reason.message);
});

connect(draw, toast);
