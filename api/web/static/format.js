// Numbers, sizes and times as a person reads them.

export const count = (n) => n.toLocaleString("en-GB");

export const figure = (x) => figures([x])[0];

/** Rounds numbers no further than keeps different ones apart. */
export function figures(numbers) {
  for (let digits = 4; ; digits++) {
    const rounded = numbers.map((x) => Number(x.toPrecision(digits)));
    if (new Set(rounded).size === new Set(numbers).size) return rounded.map((x) => String(x).replace("-", "−"));
  }
}

/** A probability, which is never rounded to none or to all. */
export function chance(p) {
  if (p > 0 && p < 1e-4) return p.toExponential(1);
  return p > 0.999 && p < 1 ? "over 99.9%" : `${Number((100 * p).toPrecision(3))}%`;
}

export const percent = (fraction) => `${Math.floor(100 * fraction)}%`;

export function size(bytes) {
  const step = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${Math.ceil(1000 * seconds)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const waits = { queued: "waiting for a worker", waiting: "waiting for your simulator" };

/** What an unfinished job is doing. */
export const activity = (job) => waits[job.state] ?? job.progress.phase ?? job.state;

const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const moment = (time) => clock.format(new Date(time));
