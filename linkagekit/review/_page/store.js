// The reviewer's work, and keeping it in the browser. It holds nothing of the records.
const store = (() => {
  const KEY = "linkagekit-review-2-" + data.digest;
  const CHUNK = 500; // items under one key, so that an answer costs the same on any page
  const CHUNKS = Math.ceil(total / CHUNK);
  const UNDO_STEPS = 1000;
  const seen = new Map();
  let cleared = false; // while the page was open, so that all must be written again

  function newPerson(name) {
    const random = [...crypto.getRandomValues(new Uint32Array(2))];
    return { session: random.map((n) => n.toString(36)).join(""), name, revision: 0 };
  }

  const fresh = () => ({ at: 0, me: 0, people: [newPerson(data.reviewer)], history: [], drafts: {}, changed: false });
  // An entry has an answer, a note, the place in people of who made it, and a time that only rises.
  const self = { entries: Array(total).fill(null), state: fresh(), failed: false };

  const pack = (entry) => {
    if (!entry) return 0;
    const { answer, time, by, note } = entry;
    return [Array.isArray(answer) ? answer : LABELS.indexOf(answer), time, by, ...(note ? [note] : [])];
  };
  const unpack = (packed) => {
    if (!packed) return null;
    const [answer, time, by, note = ""] = packed;
    while (!self.state.people[by]) self.state.people.push(newPerson("")); // lost to a full store
    return { answer: Array.isArray(answer) ? answer : (LABELS[answer] ?? ""), time, by, note };
  };

  // What is under a key, if another tab or an earlier visit has changed it.
  function news(key) {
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
  }

  function put(key, value) {
    try {
      const text = JSON.stringify(value);
      localStorage.setItem(key, text);
      seen.set(key, text);
    } catch {
      self.failed = true;
    }
  }

  const chunksOf = (places) => new Set(places.map((at) => Math.floor(at / CHUNK)));
  const everyChunk = () => Array(CHUNKS).keys();

  function read(chunks) {
    self.state = news(KEY) ?? self.state;
    for (const chunk of chunks)
      news(`${KEY}-${chunk}`)?.forEach((packed, k) => (self.entries[chunk * CHUNK + k] = unpack(packed)));
  }

  function write(chunks) {
    put(KEY, self.state); // first, as entries point to its people
    for (const chunk of chunks) put(`${KEY}-${chunk}`, self.entries.slice(chunk * CHUNK, (chunk + 1) * CHUNK).map(pack));
  }

  // Every change goes through here. Reading first keeps one tab from erasing another's answers.
  self.change = (places, action) => {
    read(places ? chunksOf(places) : everyChunk());
    const result = action(self.state);
    write(places && !cleared ? chunksOf(places) : everyChunk());
    cleared = false;
    return result;
  };

  self.refresh = () => read(everyChunk());
  self.me = () => self.state.people[self.state.me];
  self.label = (at) => labelOf(self.entries[at]?.answer);

  self.person = (name, session, revision = 0) => {
    const { people } = self.state;
    const known = people.findIndex((person) => person.session === session);
    if (known < 0) return people.push({ ...newPerson(name), revision, ...(session && { session }) }) - 1;
    if (revision > people[known].revision) Object.assign(people[known], { name, revision });
    return known;
  };

  // The clock of another computer may have been ahead of this one's.
  function record(at, answer) {
    const { time = 0, note = "" } = self.entries[at] ?? {};
    self.entries[at] = { answer, note, by: self.state.me, time: Math.max(Date.now(), time + 1) };
    self.state.changed = true;
  }

  self.answer = (places, answer) =>
    self.change(places, (state) => {
      state.history = [...state.history.slice(1 - UNDO_STEPS), places.map((at) => [at, pack(self.entries[at])])];
      for (const at of places) {
        record(at, answer);
        delete state.drafts[at];
      }
    });

  // Returns the places whose answers were taken back. Notes stay.
  self.undo = () => {
    read([]);
    const places = (self.state.history.at(-1) ?? []).map(([at]) => at);
    self.change(places, (state) => {
      for (const [at, packed] of state.history.pop() ?? []) {
        const [before, undone] = [unpack(packed), self.entries[at]?.answer];
        record(at, before?.answer ?? "");
        if (before?.answer && before.by !== state.me) Object.assign(self.entries[at], { by: before.by, time: before.time });
        if (Array.isArray(undone) && !before?.answer) state.drafts[at] = undone;
      }
    });
    return places;
  };

  // A note moves the time by one step only, so that it can't revive an answer changed elsewhere.
  self.note = (at, note) =>
    self.change([at], (state) => {
      const entry = self.entries[at] ?? { answer: "", time: 0 };
      self.entries[at] = { ...entry, note, by: entry.answer ? entry.by : state.me, time: entry.time + 1 };
      state.changed = true;
    });

  self.rename = (name) =>
    self.change([], (state) => {
      Object.assign(self.me(), { name, revision: self.me().revision + 1 });
      state.changed ||= self.entries.some(Boolean);
    });

  self.erase = () =>
    self.change(null, (state) => {
      self.entries.fill(null);
      self.state = { ...fresh(), adopted: state.adopted };
    });

  // Takes in what a page of version 1 left for the same pairs, and leaves that as it is.
  function adopt() {
    const old = data.earlierKey && news(data.earlierKey);
    if (!old) return;
    const sum = [...seen.get(data.earlierKey)].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) | 0, 0);
    if (sum === self.state.adopted) return;
    self.change(null, (state) => {
      const untouched = !self.entries.some(Boolean);
      const name = old.reviewer.trim();
      if (untouched) Object.assign(self.me(), { name, revision: self.me().revision + 1 });
      const people = new Map([["", state.me], [self.me().name, state.me]]);
      const entry = ([answer, who] = ["", ""], note = "") => {
        if (!people.has(who)) people.set(who, self.person(who));
        return { answer, note, by: people.get(who), time: 1 }; // after that page's files, which count as 0
      };
      for (const at of Object.keys({ ...old.answers, ...old.notes }))
        if ((self.entries[at]?.time ?? 0) <= 1) self.entries[at] = entry(old.answers[at], old.notes[at]);
      if (untouched) {
        state.at = old.at;
        state.history = old.history.map(([at, before]) => [[at, pack(before && entry(before))]]);
      }
      Object.assign(state, { adopted: sum, changed: self.entries.some(Boolean) });
    });
  }

  self.refresh();
  adopt();
  return self;
})();
