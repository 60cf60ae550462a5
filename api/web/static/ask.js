// Asks a finished job for points and, of an exploration, for the probability of a condition.

import { request } from "./api.js";
import { readColumns } from "./csv.js";
import { chance, count, figures } from "./format.js";
import { busy, element, explain, save, setText } from "./ui.js";

const listed = 5;

// The kinds that draw points, with the file that they need for it.
const askable = new Map([
  ["explore", { file: "proposal.json", title: "Ask about an outcome", takesCondition: true }],
  ["calibrate", { file: "posterior.csv", title: "Draw from the posterior" }],
  ["probability", { file: "draws.csv", title: "Draw points that lead to the event" }],
]);

/** Returns a function that asks about a condition, if the job takes one. */
export function showAsk(page, { id, kind }, path, files, signal) {
  const { file, title, takesCondition } = askable.get(kind) ?? {};
  if (!files.has(file)) return;
  const post = (what, fields, read) => request(`${path}/${what}`, { method: "POST", body: JSON.stringify(fields), signal, read });
  page.ask.hidden = false;
  page.condition.hidden = page.estimate.hidden = !takesCondition;
  setText(page.askTitle, title);

  // An answer is shown only while its question stands.
  let question = 0;
  function forget() {
    question++;
    page.drawn.hidden = true;
    setText(page.chance, "");
    setText(page.askError, "");
  }
  async function answer(fetched, display) {
    const asked = question;
    setText(page.askError, "");
    try {
      const reply = await fetched;
      if (asked === question) display(reply);
    } catch (error) {
      if (asked === question) explain(page.askError, error);
    }
  }
  const estimate = () => answer(post("probability", { where: page.where.value }), (p) => setText(page.chance, describe(p)));
  function draw() {
    const read = async (response) => ({ csv: await response.blob(), hitRate: JSON.parse(response.headers.get("Gamut-Hit-Rate")) });
    const n = page.howMany.valueAsNumber;
    return answer(post("sample", { n, where: page.where.value.trim() }, read), async ({ csv, hitRate }) => {
      const rate = hitRate ? ` About ${chance(hitRate.rate)} of runs at them will meet the condition.` : "";
      setText(page.drawnNote, `${count(n)} ${n === 1 ? "point" : "points"}${n > listed ? `, of which these are the first ${listed}` : ""}.${rate}`);
      page.saveDrawn.onclick = () => save(csv, `${id}-points.csv`);
      list(page.points, readColumns(await csv.slice(0, 1e6).text()));
      page.drawn.hidden = false;
    });
  }

  page.where.oninput = forget;
  page.question.onsubmit = (event) => {
    event.preventDefault();
    if (takesCondition && event.submitter !== page.draw) busy(page.estimate, estimate);
    else busy(page.draw, draw);
  };
  if (!takesCondition) return;
  return (condition) => {
    page.where.value = condition;
    forget();
    if (condition) estimate();
  };
}

function describe({ value, lower, upper, hits, rough }) {
  if (hits === 0) return `No run met the condition. Under the prior its probability is at most ${chance(upper)} (95%).`;
  const basis = `(95% interval ${chance(lower)} to ${chance(upper)}, from ${count(hits)} ${hits === 1 ? "run" : "runs"} that met it)`;
  return `Probability under the prior: ${rough ? "roughly " : ""}${chance(value)} ${basis}.${rough ? " Go by the interval." : ""}`;
}

function list(table, columns) {
  const shown = [...columns.values()].map((cells) => cells.slice(0, listed)).map((cells) => (cells.every(isFinite) ? figures(cells.map(Number)) : cells));
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  table.replaceChildren(row("th", [...columns.keys()]), ...shown[0].map((_, i) => row("td", shown.map((cells) => cells[i]))));
}
