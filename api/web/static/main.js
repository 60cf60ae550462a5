// Picks the view that the address names: #/jobs, #/jobs/ID or #/new.

import { request } from "./api.js";
import { showEditor } from "./editor.js";
import { showJob } from "./job.js";
import { showJobs } from "./jobs.js";
import { belongTo, heedSignOut, signOutEverywhere, token } from "./session.js";
import { complain, persist, setText, show } from "./ui.js";

const account = document.getElementById("account");
let view = new AbortController();
// Whom the service takes this tab for, and by which token.
let caller;

/** Ends whatever the present view is waiting for, and returns the next one's signal. */
function nextView() {
  view.abort();
  view = new AbortController();
  complain();
  document.getElementById("confirm").close();
  return view.signal;
}

async function identify(signal) {
  const secret = token.get();
  if (caller?.secret === secret) return;
  document.querySelector("main").replaceChildren();
  account.hidden = true;
  caller = { ...(await persist(signal, (signal) => request("caller", { secret, signal }))), secret };
  belongTo(caller.owner);
  setText(document.getElementById("owner"), caller.owner);
  account.hidden = !secret;
}

async function route() {
  const [path, search] = location.hash.split("?");
  const [, section, id] = path.split("/");
  const query = new URLSearchParams(search);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === (section === "new" ? "#/new" : "#/jobs") ? "page" : null;
  }
  const signal = nextView();
  await identify(signal);
  if (section === "new") showEditor(query, signal);
  else if (id) showJob(id, signal);
  else showJobs(query, caller, signal);
}

function showSignIn(reason = "") {
  caller = undefined;
  account.hidden = true;
  const signal = nextView();
  const page = show("sign-in-view", "Sign in");
  setText(page.refusal, reason);
  page.form.onsubmit = async (event) => {
    event.preventDefault();
    const secret = page.token.value.trim();
    try {
      await request("caller", { secret, signal });
    } catch (error) {
      return setText(page.refusal, `${error.message}.`);
    }
    token.set(secret, page.remember.checked);
    route();
  };
}

// Every failure that a view leaves alone ends up here.
addEventListener("unhandledrejection", (event) => {
  const error = event.reason;
  if (error.status === 401) {
    showSignIn(token.get() ? `${error.message}.` : "");
    token.clear();
  } else if (error.name !== "AbortError") complain(`${error.message}.`);
  if (error.name === "AbortError" || "status" in error) event.preventDefault();
});

/** Follows what another tab has done: signed out, or changed the token that they share. */
function catchUp() {
  if (heedSignOut() || (caller && caller.secret !== token.get())) {
    caller = undefined;
    route();
  }
}

document.getElementById("sign-out").onclick = () => {
  signOutEverywhere();
  showSignIn();
};
addEventListener("storage", catchUp);
addEventListener("pageshow", catchUp);
addEventListener("hashchange", route);
heedSignOut();
route();
