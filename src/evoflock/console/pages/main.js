// Starts the console, and draws its frame: the header, notices and the choice of panel.

import { drawArena } from "./arena.js";
import "./brain.js";
import "./calibration.js";
import { drawControls } from "./controls.js";
import { drawCurve } from "./curve.js";
import { $, icon, openDialog, options, press, reveal, say, toast, update } from "./dom.js";
import { drawFleet } from "./fleet.js";
import { drawGuide } from "./guide.js";
import "./lessons.js";
import { Refusal, connect, emit, on, send, state } from "./link.js";
import { drawView } from "./view.js";

const tabs = [...document.querySelectorAll("[data-panel]")];
let chosenPanel;

function notice(title, text = "", busy = false) {
  say($("notice-title"), title);
  say($("notice-text"), text);
  reveal($("notice-progress"), busy);
  for (const id of ["notice-add", "notice-certificate"]) reveal($(id), false);
  reveal($("notice"), true);
  for (const part of document.querySelectorAll("main, #guide")) reveal(part, false);
}

function showTrouble(text) {
  say($("trouble"), text);
  reveal($("trouble"), text);
}

function drawTabs({ arena, overview, owner }) {
  const offered = { arena, lessons: owner, brain: owner, fleet: owner, calibration: owner && overview?.calibration };
  const usable = tabs.filter((tab) => offered[tab.dataset.panel]);
  const untried = offered.calibration && !overview.calibrated && !overview.skills.length;
  if (untried) chosenPanel ??= "calibration";
  const panel = (usable.find((tab) => tab.dataset.panel === chosenPanel) ?? usable[0])?.dataset.panel;
  reveal($("panels"), panel);
  for (const tab of tabs) {
    reveal(tab, usable.includes(tab));
    press(tab, tab.dataset.panel === panel);
    reveal($(tab.dataset.panel), tab.dataset.panel === panel);
  }
  if (panel !== state.panel) {
    state.panel = panel;
    emit("panel");
  }
}

async function draw() {
  const { status, starting, owner } = state;
  showTrouble(state.trouble || status?.trouble || "");
  reveal($("robot"), status);
  if (starting) return notice("Getting ready", `${starting}…`, true);
  if (!status) {
    notice("No robot is here yet", owner ? "A phone becomes one when it scans a code." : "This link's robot has left.");
    return reveal($("notice-add"), owner);
  }
  reveal($("notice"), false);
  reveal(document.querySelector("main"), true);
  update(document, { title: `${state.robot} · Evoflock` });
  if (document.activeElement !== $("robot")) update($("robot"), { value: state.robot });
  say($("gauges"), Object.entries(status.gauges).map((pair) => pair.join(" ")).join(" · "));
  say($("lesson-count"), status.lessons.toLocaleString("en"));
  for (const part of [drawTabs, drawControls, drawGuide, drawArena, drawCurve, drawFleet]) part(state);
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
$("robot").onchange = () => send("watch", { robot: $("robot").value });

on("robots", ({ robots }) => {
  options($("robot"), robots.filter(({ place }) => place !== "away").map(({ name }) => [name, name]));
});
on("lost", () => showTrouble("The connection to the host is lost. Trying again…"));
on("distrusted", () => {
  showTrouble("");
  const how = "On an iPhone, install it in Settings, and turn it on under General, About, Certificate Trust Settings.";
  notice("This browser must trust the host's certificate", how);
  reveal($("notice-certificate"), true);
});
on("locked", () => {
  showTrouble("");
  notice("This page needs its link", "Open the whole link that Evoflock printed when it started, or scan its code.");
});
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(event.reason.message);
});

connect(draw, toast);
