// A real robot's speed limit, and the questions that set its motors and camera right.

import { $, list, make, percent, reveal, say, update } from "./dom.js";
import { ask, on } from "./link.js";

const DOUBLE_CLICK_MS = 300;
const HINTS = {
  Wiring: "Lift its wheels off the floor, or give it room.",
  "Dead band": "Put it on the floor.",
};

const calibrate = (step, fields = {}) => ask("calibrate", { step, ...fields });

function findings({ swapped, reverse_first, reverse_second, drift, dead_band, camera_turns }) {
  const found = [
    swapped && "swapped sides",
    reverse_first && "a reversed first motor",
    reverse_second && "a reversed second motor",
    dead_band && `no movement below ${percent(dead_band)} of power`,
    drift && `a drift of ${percent(Math.abs(drift))} to the ${drift < 0 ? "left" : "right"}`,
    camera_turns && `a camera turned by ${90 * camera_turns}°`,
  ].filter(Boolean);
  return found.length ? `Corrected: ${new Intl.ListFormat("en-GB").format(found)}.` : "Nothing needed correcting.";
}

function makeAnswer(answer) {
  const onclick = async ({ detail }) => {
    $("answers").inert = true; // a double click must not answer the next question too
    try {
      await calibrate("answer", { answer });
      draw(await ask("overview"));
    } finally {
      setTimeout(() => ($("answers").inert = false), DOUBLE_CLICK_MS);
    }
    if (!detail) $("question-text").focus();
  };
  return make("button", { onclick }, answer);
}

function draw({ calibration, calibrated, question }) {
  if (!calibration) return;
  if (!$("speed").matches(":focus, :active")) update($("speed"), { valueAsNumber: calibration.speed_limit });
  $("speed").oninput();
  const invitation = "A few questions fix swapped or reversed motors, drift, and a camera on its side.";
  say($("calibration-found"), calibrated ? findings(calibration) : invitation);
  reveal($("calibration-rest"), !question);
  reveal($("question"), question);
  if (!question) return;
  say($("question-topic"), `${question.topic}. ${HINTS[question.topic] ?? ""}`);
  say($("question-text"), question.text);
  reveal($("question-move"), question.seconds);
  list($("answers"), question.answers, String, makeAnswer);
}

on("overview", ({ overview }) => draw(overview));

$("speed").oninput = () => say($("speed-text"), percent($("speed").valueAsNumber));
$("speed").onchange = () => calibrate("limit", { speed_limit: $("speed").valueAsNumber });
for (const [id, step] of [["calibration-begin", "begin"], ["question-move", "move"], ["calibration-cancel", "cancel"]]) {
  $(id).onclick = () => calibrate(step);
}
