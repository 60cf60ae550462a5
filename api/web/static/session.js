// What a tab keeps for its user: a token and a draft. Signing out in one tab
// leaves a mark in the storage that all share, by which the others forget theirs,
// even those that were asleep or closed at the time.

const keys = { token: "gamut-token", draft: "gamut-draft", owner: "gamut-owner", signedOut: "gamut-signed-out" };

export const token = {
  get: () => sessionStorage.getItem(keys.token) ?? localStorage.getItem(keys.token),
  set(secret, remember) {
    if (sessionStorage.getItem(keys.owner) === null) sessionStorage.removeItem(keys.draft); // it may be another's
    (remember ? localStorage : sessionStorage).setItem(keys.token, secret);
  },
  clear() {
    sessionStorage.removeItem(keys.token);
    localStorage.removeItem(keys.token);
  },
};

export const draft = {
  get: () => JSON.parse(sessionStorage.getItem(keys.draft)),
  set(value) {
    sessionStorage.removeItem(keys.draft); // or one too large to keep would leave the one before
    sessionStorage.setItem(keys.draft, JSON.stringify(value));
  },
};

/** Gives the tab to an owner, without the draft of any other. */
export function belongTo(owner) {
  const [before, text] = [sessionStorage.getItem(keys.owner), sessionStorage.getItem(keys.draft)];
  // The first release kept no owner, and a draft as plain text.
  if (before === null && text !== null) draft.set({ text, edited: true });
  else if (before !== owner) sessionStorage.removeItem(keys.draft);
  sessionStorage.setItem(keys.owner, owner);
}

export function signOutEverywhere() {
  localStorage.setItem(keys.signedOut, Date.now());
  token.clear();
  heedSignOut();
}

/** Empties the tab if any has signed out since it last looked, and reports whether it did. */
export function heedSignOut() {
  const latest = localStorage.getItem(keys.signedOut);
  if (latest === null || latest === sessionStorage.getItem(keys.signedOut)) return false;
  sessionStorage.clear();
  sessionStorage.setItem(keys.signedOut, latest);
  return true;
}
