// What the views share. Strings enter the page only as text.

const byId = (id) => document.getElementById(id);

/** Makes an element. A child that is a string becomes text. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Shows a template of index.html, and returns its parts by their ids. */
export function show(template, title) {
  const main = document.querySelector("main");
  main.replaceChildren(byId(template).content.cloneNode(true));
  document.title = `${title} · Gamut`;
  // The keyboard and screen readers start at the new view, as after a page load.
  const start = main.querySelector("[autofocus]") ?? Object.assign(main.querySelector("h1"), { tabIndex: -1 });
  start.focus({ preventScroll: true });
  scrollTo(0, 0);
  return Object.fromEntries([...main.querySelectorAll("[id]")].map((node) => [node.id, node]));
}

/** Changes a node's text only if it differs, which keeps a selection. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Says what has gone wrong; with no message, that all is well. */
export const complain = (message = "") => setText(byId("trouble"), message);

/** Asks before something that cannot be undone. */
export function confirm(question, action) {
  const dialog = byId("confirm");
  setText(byId("confirm-question"), question);
  setText(byId("confirm-yes"), action);
  byId("confirm-yes").onclick = () => dialog.close("yes");
  byId("confirm-no").onclick = () => dialog.close();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Does a button's work, and ignores it until that is done. Unlike disabling it, this keeps the focus. */
export async function busy(button, work) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  complain();
  try {
    await work();
  } finally {
    button.ariaBusy = "false";
  }
}

export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * Tries work until the service has answered it. It is broken off while the tab is
 * hidden, as a browser has only six connections for all its tabs on one server.
 */
export async function persist(signal, work) {
  for (;;) {
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    signal.throwIfAborted();
    const attempt = new AbortController();
    document.addEventListener("visibilitychange", () => attempt.abort(), { signal: attempt.signal });
    try {
      return await work(AbortSignal.any([signal, attempt.signal]));
    } catch (error) {
      if (attempt.signal.aborted) continue;
      if (!error.passing) throw error;
      complain(`${error.message}. Trying again…`);
    } finally {
      attempt.abort();
    }
    await sleep(1000, signal);
  }
}

export function showState(node, job) {
  node.className = `state ${job.state}`;
  setText(node, job.cancelling && job.state === "running" ? "cancelling" : job.state);
}
