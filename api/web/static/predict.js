// Sliders for an emulator's inputs, and what it predicts where they stand.

import { request } from "./api.js";
import { writeRows } from "./csv.js";
import { figures } from "./format.js";
import { element, explain, part, setText } from "./ui.js";

export async function showPredict(page, path, files, signal) {
  if (!files.has("emulator.json")) return;
  const { inputs, outputs } = await request(`${path}/emulator`, { signal });
  const controls = inputs.map((input) => (input.choices ? menu(input) : slider(input)));
  page.sliders.replaceChildren(...controls.map(({ node }) => node));
  // The values y[0], y[1] and so on are one curve.
  const groups = Map.groupBy(outputs, (name) => name.replace(/\[\d+\]$/, ""));
  const point = () => writeRows([inputs.map(({ name }) => name), controls.map(({ field }) => field.value)]);

  async function predictAt(body) {
    try {
      const [row] = await request(`${path}/predict`, { method: "POST", body, headers: { Accept: "application/json" }, signal });
      page.predictions.replaceChildren(...[...groups].map(([name, names]) => (names.length > 1 ? curve(name, names, row) : number(names[0], row))));
      setText(page.predictError, "");
    } catch (error) {
      page.predictions.replaceChildren();
      explain(page.predictError, error);
    }
  }
  // One request at a time, and then one for wherever the sliders have got to.
  let asking = false;
  page.sliders.oninput = async () => {
    if (asking) return;
    asking = true;
    try {
      for (let asked; asked !== point(); ) await predictAt((asked = point()));
    } finally {
      asking = false;
    }
  };
  page.predict.hidden = false;
  await page.sliders.oninput();
}

function menu({ name, choices }) {
  const field = element("select", {}, ...choices.map((choice) => element("option", { value: choice }, choice)));
  return { field, node: element("label", { className: "control" }, element("span", {}, name), field) };
}

/** A slider, and beside it the field that holds its value and takes an exact one. */
function slider({ name, min, max, log, integer }) {
  const range = element("input", { type: "range", min: 0, max: 1, step: 0.005, value: 0.5, ariaLabel: `Slide ${name}` });
  const field = element("input", { type: "number", step: integer ? 1 : "any", ariaLabel: name });
  if (integer && !log) range.step = 1 / (max - min);
  const at = (u) => (log ? min * (max / min) ** u : min + u * (max - min));
  range.oninput = () => {
    const [x, next] = [at(range.valueAsNumber), at(range.valueAsNumber + 0.001)];
    const rounded = x.toFixed(integer ? 0 : Math.min(Math.max(Math.ceil(-Math.log10(next - x)), 0), 100));
    field.value = Math.min(Math.max(Number(rounded), min), max);
  };
  field.oninput = () => (range.value = log ? Math.log(field.value / min) / Math.log(max / min) : (field.value - min) / (max - min));
  range.oninput();
  return { field, node: element("div", { className: "control" }, element("span", {}, name), range, field) };
}

function number(name, row) {
  const [value, lower, upper] = figures(["", "_lower", "_upper"].map((suffix) => row[name + suffix] ?? NaN));
  return element("div", {}, element("dt", {}, name), element("dd", {}, value), element("dd", { className: "quiet interval" }, `${lower} to ${upper}`));
}

function curve(name, names, row) {
  const [mean, lower, upper] = ["", "_lower", "_upper"].map((suffix) => names.map((name) => row[name + suffix]));
  const [low, high] = [Math.min(...lower), Math.max(...upper)];
  const points = (values) => values.map((y, i) => `${i / (names.length - 1)},${(y - low) / (high - low || 1)}`);
  const parts = part("curve");
  setText(parts.name, name);
  setText(parts.range, `${names[0]} to ${names.at(-1)}, between ${figures([low, high]).join(" and ")}`);
  parts.band.setAttribute("points", [...points(lower), ...points(upper).reverse()].join(" "));
  parts.mean.setAttribute("points", points(mean).join(" "));
  return parts.root;
}
