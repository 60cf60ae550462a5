// The list of jobs. It polls one page, since a stream for each job would use up
// the browser's connections.

import { ended, request } from "./api.js";
import { activity, count, duration, figure, moment, percent } from "./format.js";
import { complain, element, persist, setText, show, showState, sleep } from "./ui.js";

const pageSize = 20;

export async function showJobs(query, caller, signal) {
  const page = show("jobs-view", "Jobs");
  page.earlier.hidden = !caller.local_jobs;
  page.state.value = query.get("state") ?? "";
  page.kind.value = query.get("kind") ?? "";
  // The cursors of all pages so far, so that the way back is known too.
  let trail = query.getAll("cursor");
  const filters = () => [...new FormData(page.filters)].filter(([, value]) => value);
  const search = (cursors) => new URLSearchParams([...filters(), ...cursors.map((cursor) => ["cursor", cursor])]);
  const address = (cursors) => `#/jobs?${search(cursors)}`;

  async function refresh(signal) {
    const path = () => `jobs?limit=${pageSize}&${search(trail.slice(-1))}`;
    const asked = path();
    const { jobs, next } = await request(asked, { signal });
    if (asked !== path()) return;
    complain();
    drawRows(page.rows, jobs);
    page.empty.hidden = jobs.length > 0;
    Object.assign(page.newer, { hidden: trail.length === 0, href: address(trail.slice(0, -1)) });
    Object.assign(page.older, { hidden: !next, href: address([...trail, next]) });
  }

  // Not a new view, which would take the focus from the filter.
  page.filters.onchange = () => {
    trail = [];
    history.replaceState(null, "", address(trail));
    refresh(signal);
  };
  for (;;) {
    await persist(signal, refresh);
    await sleep(1500, signal);
  }
}

/** Leaves a job's row in place, so that it keeps the focus. */
function drawRows(body, jobs) {
  const wanted = new Set(jobs.map((job) => job.id));
  for (const row of [...body.rows]) {
    if (!wanted.has(row.dataset.id)) row.remove();
  }
  jobs.forEach((job, i) => {
    if (body.rows[i]?.dataset.id !== job.id) body.insertBefore(newRow(job), body.rows[i] ?? null);
    const [, , state, progress, seconds] = body.rows[i].cells;
    showState(state.firstChild, job);
    Object.assign(progress.firstChild, { hidden: ended(job) || !job.started_at, value: job.progress.fraction });
    progress.title = gist(job);
    progress.lastChild.className = ended(job) ? "outcome" : "";
    setText(progress.lastChild, progress.title);
    setText(seconds, job.progress.seconds ? duration(job.progress.seconds) : "");
  });
}

function newRow(job) {
  const cells = [
    [element("a", { href: `#/jobs/${job.id}` }, job.name ?? element("code", {}, job.id))],
    [job.kind, element("span", { className: "quiet" }, job.model ? ` · ${job.model}` : "")],
    [element("span")],
    [element("progress", { ariaLabel: "Progress" }), element("span")],
    [],
    [moment(job.created_at)],
  ];
  const row = element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  row.dataset.id = job.id;
  return row;
}

function gist(job) {
  const { fraction, runs, logdet } = job.progress;
  if (job.error || job.summary) return job.error ?? job.summary;
  if (!job.started_at) return "";
  if (!ended(job)) return `${percent(fraction)} ${activity(job)}`;
  if (logdet !== undefined) return `log-determinant ${figure(logdet)}`;
  return runs ? `${count(runs)} runs` : "";
}
