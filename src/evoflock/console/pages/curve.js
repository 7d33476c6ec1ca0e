// The learning curve: how well each new brain has agreed with its lessons.

import { $, count, percent, say } from "./dom.js";
import { on } from "./link.js";

function plot(curve) {
  const heights = curve.map(([, , agreement]) => (100 - 100 * agreement).toFixed(1));
  if (heights.length === 1) heights.push(heights[0]);
  const points = heights.map((y, place) => `${((100 * place) / (heights.length - 1)).toFixed(1)} ${y}`).join("L");
  $("curve").querySelector(".line").setAttribute("d", points && `M${points}`);
  $("curve").querySelector(".area").setAttribute("d", points && `M${points}V100H0z`);
}

on("overview", ({ overview }) => plot(overview.curve));
on("robot", () => plot([]));

export function drawCurve({ overview, status }) {
  const [generation, lessons, agreement, fitness] = (status.decision && overview?.curve.at(-1)) ?? [];
  say($("agreement"), lessons ? `${percent(agreement)} agreement` : "Learning curve");
  const settled = fitness == null ? "" : `, generation ${generation}`;
  const rest = lessons ? `with ${count(lessons, "lesson")}${settled}` : "It rises as you teach.";
  say($("learning-text"), status.learned < 1 && status.lessons > 200 ? `Learning: ${percent(status.learned)} done` : rest);
}
