// The listener at work, and its copy in the browser's storage.

const $ = (selector) => document.querySelector(selector);
const design = JSON.parse($("#design").textContent);
const online = JSON.parse($("#online").textContent);

// It is saved at every change. `listener` is the number that picks the schedule, and `identifier` the name from a
// recruiting site, if any. `plays` and `ticks` belong to the list that comes next.
let record = null;

function newRecord(who) {
  const session = `s${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0")}`;
  const headphones = { scores: [], choices: [] };
  return { ...who, session, started: Date.now(), step: 0, plays: 0, ticks: [], sheets: [], headphones };
}

// Text from outside as a spreadsheet's cell. The prefix keeps it from being read as a formula, a number or a date,
// and no sign is left that could end the cell.
const asCell = (text) => (text ? `id_${text.replace(/[^\p{L}\p{N}@]/gu, encodeURIComponent)}` : "");

// What the column `listener` holds.
const nameOf = (who) => asCell(who.identifier) || who.listener;

// Each listener's record outlives the browser; who is at work lasts as long as the tab stays at one link.

const storageKey = (name) => `cocktail ${design.id} ${name}`;
const currentKey = storageKey(`listener${location.search}`);

function withStorage(action) {
  try {
    return action();
  } catch {
    $("#unsaved").hidden = false;
    return null;
  }
}

const load = (name) => withStorage(() => JSON.parse(localStorage.getItem(storageKey(name))));
const loadCurrent = () => load(withStorage(() => sessionStorage.getItem(currentKey)));
const forgetCurrent = () => withStorage(() => sessionStorage.removeItem(currentKey));

function save() {
  withStorage(() => {
    localStorage.setItem(storageKey(nameOf(record)), JSON.stringify(record));
    sessionStorage.setItem(currentKey, nameOf(record));
  });
}
