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

/** Copies a template that a view repeats, and returns its root and its parts by their names. */
export function part(template) {
  const root = byId(template).content.firstElementChild.cloneNode(true);
  return { root, ...Object.fromEntries([...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node])) };
}

/** Changes a node's text only if it differs, which keeps a selection. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Says what has gone wrong; with no message, that all is well. */
export const complain = (message = "") => setText(byId("trouble"), message);

/** Words a refusal in its own place. Any other error, or a lack of a token, is thrown on. */
export function explain(node, error, opening = "") {
  if (!("status" in error) || error.status === 401) throw error;
  setText(node, `${opening}${error.message}.`);
}

export function save(blob, name) {
  // As plain bytes, so that no browser opens it as a document of this origin.
  const href = URL.createObjectURL(blob.slice(0, blob.size, "application/octet-stream"));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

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
  for (let complained = false; ; ) {
    if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    signal.throwIfAborted();
    const attempt = new AbortController();
    document.addEventListener("visibilitychange", () => attempt.abort(), { signal: attempt.signal });
    try {
      const result = await work(AbortSignal.any([signal, attempt.signal]));
      if (complained) complain();
      return result;
    } catch (error) {
      if (attempt.signal.aborted) continue;
      if (!error.passing) throw error;
      complain(`${error.message}. Trying again…`);
      complained = true;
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
