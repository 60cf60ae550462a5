// A plot of a job's runs. Dragging over it shows the parameters of the runs within.

import { request } from "./api.js";
import { readColumns } from "./csv.js";
import { count, figures } from "./format.js";
import { element, part, setText } from "./ui.js";

// The first of these that a job has holds its runs or its draws.
const tables = ["samples.csv", "posterior.csv", "runs.csv", "design.csv"];
const bookkeeping = ["seed", "error", "prior_weight", "behaviour", "stage"];
const mostCharacters = 4e6;
const mostParameters = 24;
const bins = 24;

/** Calls `chosen` with the condition that each drag stands for. */
export async function showBrush(page, path, files, signal, chosen) {
  const table = tables.find((name) => files.has(name));
  if (!table || (table === "design.csv" && !files.has("emulator.json"))) return; // a design alone has no outputs
  const [spec, { text, whole }] = await Promise.all([
    request(`${path}/spec`, { signal }),
    request(`${path}/files/${table}`, { signal, read: readStart }),
  ]);
  const given = new Map(spec.parameters?.map((parameter) => [parameter.name, parameter]));
  const described = new Map([...(spec.model?.outputs ?? []).map((output) => [output.name, output]), ...given]);
  const columns = [...readColumns(text)]
    .filter(([name]) => !bookkeeping.includes(name))
    .map(([name, cells]) => new Column(name, cells, described.get(name)))
    .filter((column) => column.varies);
  const parameters = columns.filter(({ name }) => given.has(name));
  const outputs = columns.filter(({ name }) => !given.has(name));
  const axes = [...outputs, ...parameters].filter((column) => !column.labels);
  if (parameters.length === 0 || axes.length < 2 || (outputs.length === 0 && table !== "posterior.csv")) return;

  const rows = [...axes[0].places.keys()];
  const histograms = parameters.slice(0, mostParameters).map((column) => new Histogram(column, rows));
  page.histograms.replaceChildren(...histograms.map(({ node }) => node));
  const scope = `${whole ? "" : "the first "}${count(rows.length)} rows of ${table}`;
  const rest = parameters.length > mostParameters ? ` The first ${mostParameters} parameters are shown.` : "";

  for (const select of [page.across, page.up]) {
    select.replaceChildren(...axes.map(({ name }) => element("option", {}, name)));
    select.onchange = plot;
  }
  // A lone output goes up, against a parameter.
  [page.across.selectedIndex, page.up.selectedIndex] = given.has(axes[1].name) && !given.has(axes[0].name) ? [1, 0] : [0, 1];
  const plotted = () => [axes[page.across.selectedIndex], axes[page.up.selectedIndex]];

  function dots(rows) {
    const [x, y] = plotted();
    return rows.filter((i) => !Number.isNaN(x.places[i] + y.places[i])).map((i) => `M${x.places[i].toFixed(4)} ${y.places[i].toFixed(4)}h0`).join("");
  }
  function plot() {
    const [x, y] = plotted();
    page.dots.setAttribute("d", dots(rows));
    for (const [node, column] of [[page.xTicks, x], [page.yTicks, y]]) {
      node.replaceChildren(...column.ticks([0, 0.5, 1]));
    }
    select();
  }
  /** A box holds the lower and upper places on each axis. */
  function select(box) {
    const within = box ? rows.filter((i) => plotted().every(({ places }, k) => box[k][0] <= places[i] && places[i] <= box[k][1])) : [];
    page.box.setAttribute("d", box ? `M${box[0][0]} ${box[1][0]}H${box[0][1]}V${box[1][1]}H${box[0][0]}z` : "");
    page.picked.setAttribute("d", dots(within));
    for (const histogram of histograms) histogram.mark(within);
    setText(page.selection, `${box ? `${count(within.length)} of` : "Drag over the plot to pick among"} ${scope}.${box && table !== "posterior.csv" ? " Their share is not a probability." : ""}${rest}`);
  }
  onDrag(page.plot, select, (box) => chosen(plotted().flatMap((column, k) => column.bounds(box[k])).join(" && ")));
  plot();
  page.brush.hidden = false;
}

async function readStart(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    if (text.length > mostCharacters) {
      await reader.cancel();
      return { text, whole: false };
    }
    text += chunk.value;
  }
  return { text, whole: true };
}

/** Tells `move` of the box as it is drawn, and `end` once it is. A click clears it. */
function onDrag(plot, move, end) {
  function place({ clientX, clientY }) {
    const { left, bottom, width, height } = plot.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height].map((u) => Math.min(Math.max(u, 0), 1));
  }
  // The frame around the plot takes the press, so that a drag can begin outside the outermost dots.
  const frame = plot.parentElement;
  frame.onpointerdown = (down) => {
    const from = place(down);
    let box;
    move();
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (event) => {
      if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 3) return;
      move((box = place(event).map((u, k) => [Math.min(u, from[k]), Math.max(u, from[k])])));
    };
    frame.onpointerup = frame.onpointercancel = () => {
      frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
      if (box) end(box);
    };
  };
}

/** A column, with each row's place along its axis: from 0 to 1, or NaN if it has no value. */
class Column {
  constructor(name, cells, { scale, choices } = {}) {
    this.name = name;
    const values = cells.map((cell) => (cell === "" ? NaN : Number(cell)));
    const known = values.filter(Number.isFinite);
    if (choices || known.length === 0) {
      this.labels = choices ?? [...new Set(cells)].filter(Boolean);
      // A table writes the choice 1.0 as 1.
      const key = this.labels.every(isFinite) ? parseFloat : String;
      const places = new Map(this.labels.map((label, k) => [key(label), (k + 0.5) / this.labels.length]));
      this.places = cells.map((cell) => places.get(key(cell)) ?? NaN);
      this.varies = this.labels.length > 1;
      return;
    }
    [this.low, this.high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b)));
    this.varies = this.high > this.low;
    this.log = scale === "log" && this.low > 0;
    const place = (x) => (this.log ? Math.log(x / this.low) / Math.log(this.high / this.low) : (x - this.low) / (this.high - this.low));
    this.places = values.map((x) => (Number.isFinite(x) ? place(x) : NaN));
  }

  value(place) {
    return this.log ? this.low * (this.high / this.low) ** place : this.low + place * (this.high - this.low);
  }

  ticks(places) {
    return (this.labels ?? figures(places.map((place) => this.value(place)))).map((text) => element("span", {}, text));
  }

  /** The comparisons that hold between two places. An end of the axis sets no bound. */
  bounds([from, to]) {
    function bound(column, place) {
      const [x, step] = [column.value(place), column.value(place + 0.001) - column.value(place)];
      return Number(x.toPrecision(Math.min(Math.max(Math.ceil(Math.log10(Math.abs(x) / step)) + 1, 1), 17)));
    }
    return [from > 0 && `${this.name} >= ${bound(this, from)}`, to < 1 && `${this.name} <= ${bound(this, to)}`].filter(Boolean);
  }
}

/** A parameter's spread over all rows, and over the picked ones. Each is scaled to its own tallest bar. */
class Histogram {
  constructor(column, rows) {
    const parts = part("histogram");
    Object.assign(this, { column, parts, node: parts.root });
    setText(parts.name, column.name);
    parts.ticks.append(...column.ticks([0, 1]));
    parts.ticks.classList.toggle("labels", Boolean(column.labels));
    parts.all.setAttribute("d", this.#bars(rows));
  }

  mark(rows) {
    const { column, parts } = this;
    parts.picked.setAttribute("d", this.#bars(rows));
    const places = rows.map((i) => column.places[i]).filter(Number.isFinite).sort((a, b) => a - b);
    const ends = places.length > 0 && !column.labels ? [places[0], places.at(-1)] : [];
    setText(parts.range, figures(ends.map((place) => column.value(place))).join(" to "));
  }

  #bars(rows) {
    const counts = Array(this.column.labels?.length ?? bins).fill(0);
    for (const place of rows.map((i) => this.column.places[i]).filter(Number.isFinite)) {
      counts[Math.min(Math.floor(place * counts.length), counts.length - 1)]++;
    }
    const tallest = counts.reduce((a, b) => Math.max(a, b), 1);
    return counts.map((n, k) => `M${k / counts.length} 0v${n / tallest}h${0.92 / counts.length}V0z`).join("");
  }
}
