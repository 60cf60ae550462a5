// A finished job's downloads and report. A link or a frame's address cannot
// carry the token, so each file is fetched first.

import { request } from "./api.js";
import { size } from "./format.js";
import { busy, complain, element, persist } from "./ui.js";

const reportFile = "report.html";

export async function showResults(page, id, path, signal) {
  const fetchFile = (name, options) => request(`${path}/files/${encodeURIComponent(name)}`, options);
  const files = await persist(signal, (signal) => listFiles(path, signal));
  complain();

  function download({ name, bytes }) {
    const button = element("button", { value: name }, name, element("small", {}, bytes ? size(bytes) : ""));
    button.onclick = () => busy(button, async () => save(await fetchFile(name, { read: (response) => response.blob() }), `${id}-${name}`));
    return button;
  }
  const isPicture = (file) => /\.(svg|png)$/.test(file.name);
  page.downloads.hidden = files.length === 0;
  page.files.append(...files.filter((file) => !isPicture(file)).map(download));
  if (files.some(isPicture)) {
    const pictures = element("div", { className: "actions" }, ...files.filter(isPicture).map(download));
    page.downloads.append(element("details", {}, element("summary", {}, "Pictures, as SVG and PNG"), pictures));
  }

  if (!files.some((file) => file.name === reportFile)) return;
  page.report.hidden = false;
  try {
    page.report.append(sandboxed(await fetchFile(reportFile, { signal, read: (response) => response.text() }), signal));
  } finally {
    page.drawing.remove();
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

function save(blob, name) {
  // As plain bytes, so that no browser opens it as a document of this origin.
  const href = URL.createObjectURL(blob.slice(0, blob.size, "application/octet-stream"));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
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
