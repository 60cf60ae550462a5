// One job: its live progress and, once it has ended, its files and report.

import { ended, follow, request } from "./api.js";
import { activity, count, duration, figure, moment, percent } from "./format.js";
import { showResults } from "./results.js";
import { busy, complain, confirm, element, persist, setText, show, showState, sleep } from "./ui.js";

export async function showJob(id, signal) {
  const page = show("job-view", `Job ${id}`);
  const path = `jobs/${encodeURIComponent(id)}`;
  setText(page.id, id);
  setText(page.command, `gamut drive ${id} -- COMMAND`);
  page.again.href = `#/new?${new URLSearchParams({ job: id })}`;
  page.cancel.onclick = () =>
    busy(page.cancel, async () => {
      if (!(await confirm("Stop this job? It keeps its best result so far, but cannot go on.", "Cancel job"))) return;
      await request(`${path}/cancel`, { method: "POST" });
    });
  page.remove.onclick = () =>
    busy(page.remove, async () => {
      if (!(await confirm("Delete this job and all its files? This cannot be undone.", "Delete"))) return;
      await request(path, { method: "DELETE", read: () => null });
      if (!signal.aborted) location.replace("#/jobs");
    });

  const trend = [];
  function see(job) {
    complain();
    drawStatus(page, job);
    drawTrend(page, trend, job);
  }
  try {
    const job = await persist(signal, (signal) => follow(path, signal, see));
    await Promise.all([showResults(page, job, path, signal), watch(path, signal)]);
  } catch (error) {
    if (error.status !== 404) throw error;
    const gone = show("gone-view", "No such job");
    setText(gone.reason, page.status.hidden ? `You have no job ${id}. It may have been deleted, or be another owner’s.` : `Job ${id} has been deleted.`);
  }
}

/** Throws once a job that has ended is deleted. */
async function watch(path, signal) {
  for (;;) {
    await sleep(3000, signal);
    await persist(signal, (signal) => request(path, { signal }));
  }
}

function drawStatus(page, job) {
  const { fraction } = job.progress;
  document.title = `${job.state === "running" ? percent(fraction) : job.state} · ${job.name ?? job.kind} · Gamut`;
  setText(page.name, job.name ?? "");
  setText(page.kind, job.name ? "" : job.kind);
  setText(page.summary, job.summary ?? "");
  showState(page.badge, job);
  page.controls.hidden = page.status.hidden = false;
  page.live.hidden = page.cancel.hidden = ended(job);
  page.drive.hidden = job.state !== "waiting";
  setText(page.phase, activity(job));
  setText(page.percent, percent(fraction));
  page.bar.value = fraction;
  setText(page.error, job.error ?? "");
  const pair = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  page.figures.replaceChildren(...figuresOf(job).map(pair));
}

function figuresOf(job) {
  const { runs, nodes, entropy, logdet, gap, seconds } = job.progress;
  // The report has better estimates than those that the search last made.
  const interim = (value) => (ended(job) ? undefined : value);
  return [
    ["Kind", job.name && job.kind, String],
    ["Model", job.model, String],
    ["Submitted", job.created_at, moment],
    ["Computing", seconds || undefined, duration],
    ["Runs in all", runs, count],
    ["Nodes", nodes, count],
    ["Entropy", interim(entropy), (x) => `${figure(x)} nats`],
    ["Log-determinant", interim(logdet), figure],
    ["Gap", interim(gap), figure],
    ["Priority", job.priority === "normal" ? undefined : job.priority, String],
  ]
    .filter(([, value]) => value !== undefined)
    .map(([name, value, format]) => [name, format(value)]);
}

/** Plots what the job maximises against its computing time, since the view opened. */
function drawTrend(page, trend, job) {
  const { entropy, logdet, seconds } = job.progress;
  const value = entropy ?? logdet;
  if (value !== undefined && seconds > (trend.at(-1)?.seconds ?? -1)) trend.push({ seconds, value });
  if (trend.length > 1200) trend.shift();
  page.trend.hidden = trend.length < 2 || ended(job);
  if (page.trend.hidden) return;

  const values = trend.map((point) => point.value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = trend.at(-1).seconds - trend[0].seconds;
  const x = (point) => (100 * (point.seconds - trend[0].seconds)) / span;
  const y = (point) => (high > low ? (100 * (high - point.value)) / (high - low) : 50);
  page.line.setAttribute("points", trend.map((point) => `${x(point)},${y(point)}`).join(" "));
  const range = high > low ? `between ${figure(low)} and ${figure(high)}` : `steady at ${figure(low)}`;
  setText(page.caption, `${entropy === undefined ? "Log-determinant" : "Entropy"} over the last ${duration(span)}: ${range}`);
}
