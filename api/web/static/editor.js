// The spec editor. The service checks the text as it changes, and says which
// line each fault is on.

import { request } from "./api.js";
import { count, size } from "./format.js";
import { Sheet } from "./sheet.js";
import { busy, complain, confirm, element, setText, show, sleep } from "./ui.js";

// What the user has typed and not submitted outlasts a reload or a sign-in.
const draftKey = "gamut-draft";
const firstExample = "sir";

export async function showEditor(query, signal) {
  const page = show("editor-view", "New job");
  const editor = new Editor(page, signal);
  const { examples } = await request("examples", { signal });
  page.example.append(...examples.map(({ name, summary }) => element("option", { title: summary, value: name }, `Example: ${name}`)));
  const example = (wanted) => examples.find(({ name }) => name === wanted);

  page.example.onchange = () => editor.replace(example(page.example.value));
  pickFile(page.open, page.specFile, async (file) => editor.replace({ text: await readText(file) }));
  pickFile(page.upload, page.tableFile, async (body) => {
    const { id } = await request("datasets", { method: "POST", body, signal });
    editor.insert(`{dataset: ${JSON.stringify(id)}}`);
  });
  page.submit.onclick = () => busy(page.submit, () => editor.submit());
  page.text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) page.submit.click();
  };

  const draft = sessionStorage.getItem(draftKey);
  editor.load(draft === null ? example(firstExample) : { text: draft });
  if (query.has("job")) {
    const text = await request(`jobs/${encodeURIComponent(query.get("job"))}/submitted`, { signal, read: (response) => response.text() });
    history.replaceState(null, "", "#/new");
    // Numbers keep their text, since a seed may be too long for JavaScript's.
    const exact = (_, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value);
    await editor.replace({ text: `${JSON.stringify(JSON.parse(text, exact), null, 2)}\n` });
  }
}

function pickFile(button, input, use) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be picked again
    if (file) busy(button, () => use(file));
  };
}

/** Unlike file.text(), this heeds the byte order mark of UTF-16. */
function readText(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });
}

class Editor {
  #checking = new AbortController();
  #edited = sessionStorage.getItem(draftKey) !== null;

  constructor(page, signal) {
    Object.assign(this, { page, signal, sheet: new Sheet(page.text, page.lines) });
    page.text.oninput = () => this.#edit();
  }

  /** The menu names an example only while the text is that example's. */
  load({ text, name = "" }) {
    this.page.example.value = name;
    this.page.text.value = text;
    this.sheet.layOut();
    this.#check(0);
  }

  async replace(spec) {
    if (this.#edited) {
      this.page.example.value = "";
      if (!(await confirm("Replace the spec that you were editing?", "Replace"))) return;
    }
    this.#edited = false;
    sessionStorage.removeItem(draftKey);
    this.load(spec);
  }

  insert(text) {
    const area = this.page.text;
    area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
    area.focus();
    this.#edit();
  }

  async submit() {
    const { text, priority } = this.page;
    try {
      const { id } = await request(`jobs?priority=${priority.value}`, { method: "POST", body: text.value });
      sessionStorage.removeItem(draftKey);
      location.hash = `#/jobs/${id}`;
    } catch (error) {
      if (error.status !== 422) throw error;
      const { errors } = await this.#check(0);
      if (!errors) throw error;
      this.sheet.goTo(errors[0].line);
    }
  }

  #edit() {
    this.#edited = true;
    this.page.example.value = "";
    this.sheet.layOut();
    this.#check(300);
    sessionStorage.setItem(draftKey, this.page.text.value);
  }

  /** A check is dropped as soon as a later one is asked for. */
  async #check(delay) {
    this.#checking.abort();
    this.#checking = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#checking.signal]);
    await sleep(delay, signal);
    const check = await request("check", { method: "POST", body: this.page.text.value, signal });
    complain();
    this.#showCheck(check);
    return check;
  }

  #showCheck({ valid, errors = [], runs, bytes = 0 }) {
    const { text, verdict, faults } = this.page;
    errors.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    this.sheet.mark(errors);
    faults.replaceChildren(...errors.map((fault) => this.#listFault(fault)));
    text.ariaInvalid = String(!valid);
    verdict.className = valid ? "good" : "bad";
    const cost = `${runs ? `up to ${count(runs)} runs, in ` : ""}about ${size(bytes)} of memory`;
    setText(verdict, valid ? `Ready: ${cost}.` : `${errors.length} ${errors.length === 1 ? "fault" : "faults"} to mend.`);
  }

  #listFault({ field, message, line }) {
    const place = element("span", { className: "quiet" }, line ? `Line ${line}` : "Spec");
    const words = element("span", {}, element("code", {}, field), field ? " " : "", message);
    return element("li", {}, element("button", { onclick: () => this.sheet.goTo(line) }, place, words));
  }
}
