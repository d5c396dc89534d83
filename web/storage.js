// What outlasts a reload. Each tab has its own session, and unsaved work also gets a place of its own that outlasts
// the tab. No tab writes to another's place.

/** Sites under one origin keep apart. @param {string} name */
const keyFor = (name) => `keyroute:${location.pathname}:${name}`;

/** @param {string} name */
export function recall(name) {
  try {
    return sessionStorage.getItem(keyFor(name)) ?? localStorage.getItem(keyFor(name));
  } catch {
    return null; // Storage is switched off.
  }
}

/** False if storage is off or full. @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    sessionStorage.setItem(keyFor(name), value);
    localStorage.setItem(keyFor(name), value);
    return true;
  } catch {
    return false;
  }
}

/** The places and sessions of all unsaved work, the newest first. @returns {[string, string][]} */
function keptWork() {
  try {
    const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(keyFor("work:")));
    return entries.sort(([one], [other]) => other.localeCompare(one));
  } catch {
    return [];
  }
}

/** The session that this tab started from or wrote last. @type {string | null} */
let held = null;

/** The session to start from, and the unsaved work of other tabs. A new tab takes up the newest unsaved work. */
export function recallSessions() {
  const work = keptWork().map(([, session]) => session);
  try {
    held = sessionStorage.getItem(keyFor("session")) ?? work[0] ?? recall("session");
  } catch {
    held = null;
  }
  return { own: held, others: [...new Set(work)].filter((session) => session !== held) };
}

/** @param {string | null} session */
export function forgetSession(session) {
  for (const [key] of keptWork().filter(([, kept]) => kept === session)) {
    localStorage.removeItem(key);
  }
}

/** Leaves what this tab kept last where it is, since the next session will be of another file. */
export function leaveSessionBehind() {
  held = null;
}

/** False if storage is off or full. @param {string} session @param {boolean} unsaved */
export function keepSession(session, unsaved) {
  try {
    sessionStorage.setItem(keyFor("session"), session);
    if (!unsaved) {
      localStorage.setItem(keyFor("session"), session);
    } else if (!keptWork().some(([, kept]) => kept === session)) {
      localStorage.setItem(keyFor(`work:${Date.now()}:${Math.random()}`), session);
    }
    // If it was another tab's too, that tab writes it again when it leaves.
    if (held !== session) {
      forgetSession(held);
    }
    held = session;
    return true;
  } catch {
    return false;
  }
}
