// The spec editor. The service checks the text as it changes, and says which
// line each fault is on.

import { request } from "./api.js";
import { count, size } from "./format.js";
import { placeTable } from "./place.js";
import { draft } from "./session.js";
import { Sheet } from "./sheet.js";
import { busy, complain, confirm, element, persist, setText, show, sleep } from "./ui.js";

const firstExample = "sir";

export async function showEditor(query, signal) {
  // All this needs no service, so that the editor works on through an outage.
  const page = show("editor-view", "New job");
  const editor = new Editor(page, signal);
  pickFile(page.open, page.specFile, async (file) => editor.replace({ text: await readText(file) }));
  pickFile(page.upload, page.tableFile, async (body) => {
    const { id } = await request("datasets", { method: "POST", body, signal });
    editor.insertTable(id);
  });
  page.submit.onclick = () => busy(page.submit, () => editor.submit());
  page.text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) page.submit.click();
  };

  const { examples } = await persist(signal, (signal) => request("examples", { signal }));
  const example = (wanted) => examples.find(({ name }) => name === wanted);
  editor.offer(examples);
  page.example.onchange = () => editor.replace(example(page.example.value));
  if (query.has("job")) {
    const text = await persist(signal, (signal) => submitted(query.get("job"), signal));
    history.replaceState(null, "", "#/new");
    await editor.replace({ text });
  } else if (editor.blank) await editor.replace(example(firstExample));
}

async function submitted(id, signal) {
  const read = (form) => request(`jobs/${encodeURIComponent(id)}/${form}`, { signal, read: (response) => response.text() });
  const [text, filled] = await Promise.all([read("submitted"), read("spec")]);
  if (text !== filled) return text;
  // A job from the first release has only its filled-in JSON, on one line.
  // Numbers keep their text, since a seed may be too long for JavaScript's.
  const exact = (_, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value);
  return `${JSON.stringify(JSON.parse(text, exact), null, 2)}\n`;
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

/** The service tells how to give it a table by REST, and here a button does that. */
function advise(fault) {
  const advice = "press “Insert a table…”";
  const message = fault.message.replace(/upload the table to .*/, advice).replace(/, such as \{file: [^}]*\}(.*)/, `$1; ${advice}`);
  return { ...fault, message };
}

class Editor {
  #checking = new AbortController();
  // The draft outlasts a reload. It has a name while it is an example, and a key
  // from a press of Submit until the reply, so that a second press makes no second job.
  #draft = { text: "", name: "", edited: false, priority: "normal", ...draft.get() };

  constructor(page, signal) {
    Object.assign(this, { page, signal, sheet: new Sheet(page.text, page.lines) });
    page.text.oninput = () => this.#change({ text: page.text.value, name: "", edited: true }, 300);
    page.priority.onchange = () => this.#keep({ priority: page.priority.value, key: undefined });
    page.priority.value = this.#draft.priority;
    page.text.value = this.#draft.text;
    this.sheet.layOut();
    if (!this.blank) this.#check(0);
  }

  get blank() {
    return this.#draft.text === "" && !this.#draft.edited;
  }

  offer(examples) {
    this.page.example.append(...examples.map(({ name, summary }) => element("option", { title: summary, value: name }, `Example: ${name}`)));
    this.page.example.value = this.#draft.name;
  }

  async replace({ text, name = "" }) {
    if (this.#draft.edited) {
      this.page.example.value = "";
      if (!(await confirm("Replace the spec that you were editing?", "Replace"))) return;
    }
    this.page.text.value = text;
    this.#change({ text, name, edited: false }, 0);
  }

  insertTable(id) {
    const { value, selectionStart, selectionEnd } = this.page.text;
    const place = placeTable(value, selectionStart, selectionEnd, id);
    if (place) this.sheet.replace(place);
    else complain("This spec names no table. Type the field that is to take it, leave the caret after the colon, and insert the table again.");
  }

  async submit() {
    const { text, priority, key = crypto.getRandomValues(new Uint32Array(4)).join("-") } = this.#draft;
    this.#keep({ key });
    try {
      const { id } = await request(`jobs?priority=${priority}`, { method: "POST", body: text, headers: { "Idempotency-Key": key } });
      if (this.signal.aborted) return;
      if (this.#draft.key === key) this.#keep({ key: undefined, edited: false });
      location.hash = `#/jobs/${id}`;
    } catch (error) {
      if (error.passing) return complain(`${error.message}. Press Submit again: that will not make a second job.`);
      if (error.status !== 422) throw error;
      const { errors } = await this.#check(0);
      if (!errors) throw error;
      this.sheet.goTo(errors[0].line);
    }
  }

  #change(fields, delay) {
    complain();
    this.page.example.value = fields.name;
    this.sheet.layOut();
    this.#check(delay);
    this.#keep({ ...fields, key: undefined });
  }

  #keep(fields) {
    try {
      draft.set(Object.assign(this.#draft, fields));
    } catch {
      complain("The spec is too large for the browser to keep, so a reload will lose it.");
    }
  }

  /** A check is dropped as soon as a later one is asked for. */
  async #check(delay) {
    this.#checking.abort();
    this.#checking = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#checking.signal]);
    await sleep(delay, signal);
    const check = await persist(signal, (signal) => request("check", { method: "POST", body: this.page.text.value, signal }));
    this.#showCheck(check);
    return check;
  }

  #showCheck({ valid, errors = [], runs, bytes = 0 }) {
    const { text, verdict, faults } = this.page;
    errors.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    this.sheet.mark(errors.map(advise));
    faults.replaceChildren(...errors.map((fault) => this.#listFault(advise(fault))));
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
