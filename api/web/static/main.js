// Picks the view that the address names: #/jobs, #/jobs/ID or #/new.

import { request, token } from "./api.js";
import { showEditor } from "./editor.js";
import { showJob } from "./job.js";
import { showJobs } from "./jobs.js";
import { complain, setText, show } from "./ui.js";

const signOut = document.getElementById("sign-out");
let view = new AbortController();

/** Ends whatever the present view is waiting for, and returns the next one's signal. */
function nextView() {
  view.abort();
  view = new AbortController();
  complain();
  document.getElementById("confirm").close();
  signOut.hidden = !token.get();
  return view.signal;
}

function route() {
  const [path, search] = location.hash.split("?");
  const [, section, id] = path.split("/");
  const query = new URLSearchParams(search);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === (section === "new" ? "#/new" : "#/jobs") ? "page" : null;
  }
  if (section === "new") showEditor(query, nextView());
  else if (id) showJob(id, nextView());
  else showJobs(query, nextView());
}

function showSignIn(reason = "") {
  token.clear();
  const signal = nextView();
  const page = show("sign-in-view", "Sign in");
  setText(page.refusal, reason);
  page.form.onsubmit = async (event) => {
    event.preventDefault();
    const secret = page.token.value.trim();
    try {
      await request("jobs?limit=1", { secret, signal });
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
  if (error.status === 401) showSignIn(token.get() ? `${error.message}.` : "");
  else if (error.name !== "AbortError") complain(`${error.message}.`);
  if (error.name === "AbortError" || "status" in error) event.preventDefault();
});

signOut.onclick = () => {
  sessionStorage.clear(); // the draft too
  showSignIn();
};
addEventListener("hashchange", route);
route();
