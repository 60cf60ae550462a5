// A finished job's downloads, tools and report. A link or a frame's address cannot
// carry the token, so each file is fetched first.

import { request } from "./api.js";
import { showAsk } from "./ask.js";
import { showBrush } from "./brush.js";
import { size } from "./format.js";
import { showPredict } from "./predict.js";
import { busy, element, explain, persist, save } from "./ui.js";

const reportFile = "report.html";

export async function showResults(page, job, path, signal) {
  const fetchFile = (name, options) => request(`${path}/files/${encodeURIComponent(name)}`, options);
  const files = await persist(signal, (signal) => listFiles(path, signal));
  page.nothing.hidden = files.length > 0 || page.error.textContent !== "";

  function download({ name, bytes }) {
    const button = element("button", { value: name }, name, element("small", {}, bytes ? size(bytes) : ""));
    button.onclick = () => busy(button, async () => save(await fetchFile(name, { read: (response) => response.blob() }), `${job.id}-${name}`));
    return button;
  }
  const isPicture = (file) => /\.(svg|png)$/.test(file.name);
  page.downloads.hidden = files.length === 0;
  page.files.append(...files.filter((file) => !isPicture(file)).map(download));
  if (files.some(isPicture)) {
    const pictures = element("div", { className: "actions" }, ...files.filter(isPicture).map(download));
    page.downloads.append(element("details", {}, element("summary", {}, "Pictures, as SVG and PNG"), pictures));
  }

  const names = new Set(files.map(({ name }) => name));
  // From the top down, so that no tool moves once it can be used.
  async function showTools() {
    let ask;
    await load(page.tools, "The plot of the runs", () => showBrush(page, path, names, signal, (condition) => ask?.(condition)));
    ask = showAsk(page, job, path, names, signal);
    await load(page.tools, "The emulator", () => showPredict(page, path, names, signal));
  }
  showTools();
  if (!names.has(reportFile)) return;
  page.report.hidden = false;
  load(page.report, "The report", async () => {
    page.drawing.hidden = false;
    try {
      page.report.append(sandboxed(await fetchFile(reportFile, { signal, read: (response) => response.text() }), signal));
    } finally {
      page.drawing.hidden = true;
    }
  });
}

/** Shows one part of the view, or else says in its section why not, with a button to try again. */
async function load(section, what, work) {
  try {
    await work();
  } catch (error) {
    const [words, again] = [element("span", { className: "bad" }), element("button", {}, "Try again")];
    explain(words, error, `${what} could not be loaded. `);
    const notice = section.appendChild(element("p", { className: "actions failure", role: "alert" }, words, again));
    again.onclick = () => {
      notice.remove();
      load(section, what, work);
    };
  }
}

async function listFiles(path, signal) {
  try {
    return (await request(`${path}/files`, { signal })).files;
  } catch (error) {
    if (error.status === 409) return []; // the job ended with no result
    throw error;
  }
}

/** Returns a frame, as tall as its content, in which no script runs and nothing loads. */
function sandboxed(html, signal) {
  const frame = element("iframe", { title: "Report", sandbox: "allow-same-origin", src: "web/frame", className: "card flush" });
  function fill() {
    const root = frame.contentDocument.documentElement;
    root.innerHTML = html;
    const observer = new ResizeObserver(() => requestAnimationFrame(() => (frame.style.height = `${root.offsetHeight + 1}px`)));
    observer.observe(root);
    signal.addEventListener("abort", () => observer.disconnect());
  }
  frame.addEventListener("load", fill, { once: true });
  return frame;
}
