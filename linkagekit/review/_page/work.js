// Answers and notes. A reviewer changes only their own, and of two versions the later stands.
const UNDO_STEPS = 1000;

const entryOf = (at, by = store.state.me) => store.entries[at].find((entry) => entry.by === by);
const labelAt = (at) => labelOf(standing(at)?.answer);
const draftOf = (at) => store.state.drafts[data.slots[at]];
const anyWork = () => store.entries.some((entries) => entries.length);
const workBy = (by) => store.entries.filter((_, at) => entryOf(at, by)).length;

// The entry whose answer the page shows: the reviewer's own, or else the latest of the others.
function standing(at) {
  let latest;
  for (const entry of store.entries[at]) {
    if (!entry.answer) continue;
    if (entry.by === store.state.me) return entry;
    if (!latest || entry.answered > latest.answered) latest = entry;
  }
  return latest;
}

// Brings a reviewer's entry up to date with another version of it, and returns it.
function mergeEntry(at, by, { answer = "", answered = 0, note = "", noted = 0 }) {
  if (!entryOf(at, by)) store.entries[at].push({ by, answer, answered, note, noted });
  const here = entryOf(at, by);
  if (answered > here.answered || !(here.answer || here.answered)) Object.assign(here, { answer, answered });
  if (noted > here.noted || !(here.note || here.noted)) Object.assign(here, { note, noted });
  return here;
}

// The clock of another computer may have been ahead of this one's.
const timeAfter = (time = 0) => Math.max(Date.now(), time + 1);

function setAnswer(at, answer) {
  mergeEntry(at, store.state.me, { answer, answered: timeAfter(entryOf(at)?.answered) });
  store.state.changed = true;
}

function recordAnswer(places, answer) {
  store.change(places, (state) => {
    state.history = [...state.history.slice(1 - UNDO_STEPS), places.map((at) => [data.slots[at], entryOf(at)?.answer ?? ""])];
    for (const at of places) {
      setAnswer(at, answer);
      delete state.drafts[data.slots[at]];
    }
  });
}

// Returns the places whose answers were taken back. Notes stay, and a split becomes a draft again.
function takeBack() {
  store.refresh([]);
  const places = (store.state.history.at(-1) ?? []).map(([slot]) => placeOfSlot[slot]);
  store.change(places, (state) => {
    for (const [slot, before] of state.history.pop() ?? []) {
      const undone = entryOf(placeOfSlot[slot])?.answer;
      if (Array.isArray(undone) && !before) state.drafts[slot] = undone;
      setAnswer(placeOfSlot[slot], before);
    }
  });
  return places;
}

function recordNote(at, note) {
  store.change([at], (state) => {
    mergeEntry(at, state.me, { note, noted: timeAfter(entryOf(at)?.noted) });
    state.changed = true;
  });
}

function eraseWork() {
  store.change(null, ({ adopted }) => {
    store.entries = data.items.map(() => []);
    store.state = { ...freshState(), adopted };
  });
}
