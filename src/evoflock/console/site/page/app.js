// A phone with no host: its robot runs in a worker, and the console's pages drive it.

import { toast } from "../pages/dialogs.js";
import { $, make, setShown, setText, setVisible } from "../pages/dom.js";
import { OFFERED, Robot, asOnlyRobot, unfitness } from "../phone/robot.mjs";
import briefing from "./briefing.js";
import { showConsole, showWelcome } from "./console.js";

const KEPT = "The browser has agreed to keep your lessons.";
const UNKEPT = "The browser may clear your lessons to make room. Add the app to the home screen, and save them to a file.";

const form = $("welcome");
const [problem, knownAs] = [unfitness(), localStorage.getItem("phone-name")];
// Whose Python is loading or running. If it has been a robot before, Start will most likely come.
let robot = knownAs && !problem ? newRobot() : null;
// Only now, so that Python does not wait for them.
const [{ beRemote }, { offerPairing }] = await Promise.all([import("./pairing/remote.js"), import("./pairing/robot.js")]);

function newRobot() {
  const terms = { share: localStorage.share ?? "lessons" };
  return new Robot({ ...briefing, terms }, {
    loading() {},
    say(sentence) {
      setText($("phone-note"), sentence);
      toast(sentence); // as that note may be far below
    },
    screen({ motors }) {
      setText($("motors"), motors);
      setShown($("no-motors"), motors !== "none");
      document.body.classList.toggle("motorless", motors === "none");
    },
  });
}

async function started(video) {
  setShown($("this-phone"), true);
  showConsole(() => robot.openConsole({ own: true }), video);
  setText($("storage"), (await navigator.storage?.persist()) ? KEPT : UNKEPT);
}

async function run() {
  const name = form.elements.called.value.trim() || "phone";
  const video = make("video", { muted: true, playsInline: true, ariaHidden: true });
  let endPairing;
  robot ??= newRobot();
  try {
    await robot.run(video, name, () => {
      started(video);
      endPairing = offerPairing(robot, name);
      localStorage.setItem("phone-name", name);
    });
  } finally {
    endPairing?.();
    robot = null;
  }
}

form.onsubmit = async (event) => {
  event.preventDefault();
  setText($("problem"), "");
  $("start").disabled = $("be-remote").disabled = true;
  setText($("loading").firstChild, "Starting Python");
  $("loading").control.removeAttribute("value");
  setVisible($("loading"), true);
  await asOnlyRobot(run).catch((error) => setText($("problem"), error.message));
  showWelcome();
  $("start").disabled = $("be-remote").disabled = false;
  setVisible($("loading"), false);
};

$("be-remote").disabled = false;
$("be-remote").onclick = () => {
  robot?.close(); // a remote has no use for the Python that was loading
  robot = null;
  beRemote();
};

for (const link of OFFERED) Object.assign($(link), { hidden: false, onclick: () => robot.chooseMotors(link) });
setShown($("no-links"), !OFFERED.length);
$("no-motors").onclick = () => robot.useMotors("none");
$("side").append($("this-phone"));
// Its teacher, who may be far from the screen, has just lost the way to stop it.
addEventListener("gamepaddisconnected", () => robot?.stop());

setText($("problem"), problem);
$("start").disabled = Boolean(problem);
if (knownAs) form.elements.called.value = knownAs;
