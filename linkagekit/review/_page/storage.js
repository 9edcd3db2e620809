// Keeping the work in the browser. It holds nothing of the records.
// What is kept goes by an item's slot, which stays the same when the page is put in another order.
const placeOfSlot = [];
data.slots.forEach((slot, at) => (placeOfSlot[slot] = at));

function newReviewer(name) {
  const random = [...crypto.getRandomValues(new Uint32Array(2))];
  return { sessions: [random.map((n) => n.toString(36)).join("")], name, revision: 0 };
}

const freshState = () => ({ slot: data.slots[0], me: 0, reviewers: [newReviewer(data.reviewer)], history: [], drafts: {}, changed: false });

// Each item has an entry for every reviewer who has touched it: {by, answer, answered, note, noted}.
// The last change to the answer and to the note each has its time, so an empty one can be the latest.
const store = (() => {
  const KEY = "linkagekit-review-2-" + data.digest;
  const CHUNK = 500; // items under one key, so that an answer costs the same on any page
  const seen = new Map();
  let cleared = false; // while the page was open, so that all must be written again
  const self = { entries: data.items.map(() => []), state: freshState(), failed: false };

  function pack({ by, answer, answered, note, noted }) {
    return [by, Array.isArray(answer) ? answer : LABELS.indexOf(answer), answered, ...(note || noted ? [note, noted] : [])];
  }

  function unpack([by, answer, answered, note = "", noted = 0]) {
    while (!self.state.reviewers[by]) self.state.reviewers.push(newReviewer("")); // lost to a full store
    return { by, answer: Array.isArray(answer) ? answer : (LABELS[answer] ?? ""), answered, note, noted };
  }

  // What is under a key, if another tab or an earlier visit has changed it.
  self.news = (key) => {
    try {
      const text = localStorage.getItem(key);
      if (text === (seen.get(key) ?? null)) return null;
      cleared ||= text === null;
      seen.set(key, text);
      return JSON.parse(text);
    } catch {
      self.failed = true;
      return null;
    }
  };

  function put(key, value) {
    try {
      const text = JSON.stringify(value);
      localStorage.setItem(key, text);
      seen.set(key, text);
    } catch {
      self.failed = true;
    }
  }

  const chunksOf = (places) => (places ? new Set(places.map((at) => Math.floor(data.slots[at] / CHUNK))) : Array(Math.ceil(total / CHUNK)).keys());
  const placesIn = (chunk) => placeOfSlot.slice(chunk * CHUNK, (chunk + 1) * CHUNK);

  // Without `places`, this and `change` cover every item.
  self.refresh = (places) => {
    self.state = self.news(KEY) ?? self.state;
    for (const chunk of chunksOf(places)) {
      const kept = self.news(`${KEY}-${chunk}`);
      if (kept) placesIn(chunk).forEach((at, k) => (self.entries[at] = kept[k].map(unpack)));
    }
  };

  // Every change goes through here. Reading first keeps one tab from erasing another's answers.
  self.change = (places, action) => {
    self.refresh(places);
    const result = action(self.state);
    put(KEY, self.state); // first, as entries point to its reviewers
    for (const chunk of chunksOf(cleared ? null : places)) put(`${KEY}-${chunk}`, placesIn(chunk).map((at) => self.entries[at].map(pack)));
    cleared = false;
    return result;
  };

  self.refresh();
  return self;
})();
