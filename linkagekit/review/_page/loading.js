// Reading a file of decisions back into the page.
class Refusal extends Error {}

function fileText(bytes) {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw new Refusal("It is a workbook or an archive. Save it as CSV, and load that.");
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// The rows under the header, as objects. A spreadsheet may have changed the separator.
function csvRows(text) {
  const names = (line, separator) => line.split(separator).map((cell) => cell.replaceAll('"', "").trim().toLowerCase());
  for (const line of text.slice(0, 100000).matchAll(/[^\r\n]+/g))
    for (const separator of ",;\t|") {
      const header = names(line[0], separator);
      if (!header.includes("pair") || !header.includes("decision")) continue;
      const cell = new RegExp(` *(?:"([^"]*(?:""[^"]*)*)" *|([^${separator}\\r\\n]*))([${separator}]|\\r\\n|[\\r\\n]|$)`, "gy");
      const rows = [[]];
      for (const [, quoted, bare, end] of text.slice(line.index).matchAll(cell)) {
        rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim());
        if (end !== separator) rows.push([]);
      }
      const columns = rows.shift().map((name) => name.toLowerCase());
      const wanted = ["number", "decision", "note", "reviewer", "stamp", "pair"].map((name) => [name, columns.indexOf(name)]);
      return rows.map((row) => Object.fromEntries(wanted.map(([name, k]) => [name, row[k] ?? ""])));
    }
  throw new Refusal("It has no columns named decision and pair. Choose a file that this page saved.");
}

const freeText = (text) => (/^(#?N\/A|NA|NULL|null|NaN|-)$/.test(text) ? "" : text.replace(/^'(?='*(?:[=@]|[-+](?![\d.]*$)))/, ""));
const word = (text) => text.toLowerCase().replace(/^'+/, "");

function labelIn(row) {
  const spelling = word(row.decision).replace(/(?<=[a-z])[-_ \u2010-\u2014]+(?=[a-z])/g, "");
  if (Object.hasOwn(data.spellings, spelling)) return data.spellings[spelling];
  throw new Refusal(`It has the decision “${row.decision.slice(0, 40)}”. Change that to match, non-match or unsure.`);
}

// What a file says of this page's items, and how many of its answers are about something else.
function readDecisions(bytes) {
  const rows = csvRows(fileText(bytes)).filter((row) => /^lk\d/.test(word(row.pair)));
  if (rows.some((row) => +/^lk(\d+)-/.exec(word(row.stamp))?.[1] > 2))
    throw new Refusal("It was saved by a newer page. Ask for that page.");
  const byToken = new Map();
  for (const row of rows) {
    const earlier = byToken.get(word(row.pair));
    if (earlier && labelIn(earlier) && labelIn(row) && labelIn(earlier) !== labelIn(row))
      throw new Refusal(`It has two different answers on no. ${row.number || "?"}. Keep one of them.`);
    if (!earlier || !labelIn(earlier)) byToken.set(word(row.pair), row);
  }
  const names = new Set(rows.map((row) => freeText(row.reviewer)).filter(Boolean));
  const signature = names.size === 1 ? [...names][0] : "";
  const found = [];
  let ours = false;
  eachItem((at, tokens) => {
    const own = tokens.map((token) => byToken.get(token));
    const first = own.find(Boolean);
    if (!first) return;
    ours = true;
    for (const token of tokens) byToken.delete(token);
    if (own.some((row) => /^\d+$/.test(row?.number) && +row.number !== data.numbers[at]))
      throw new Refusal("Its numbers have been parted from their pairs, as when only some columns are sorted.");
    const answer = answerFrom(at, own.map((row) => (row ? labelIn(row) : "")));
    if (answer === undefined) throw new Refusal(`Its answers on cluster ${data.numbers[at]} are not one way to split it.`);
    const [, time = 0, session = "", revision = 0] = /^lk2-(\d{1,15})-([a-z0-9]+)-(\d{1,9})$/.exec(word(first.stamp)) ?? [];
    const note = own.map((row) => freeText(row?.note ?? "")).find(Boolean) ?? "";
    const name = freeText(first.reviewer) || (session ? "" : signature);
    if (answer || note || session) found.push({ at, answer, note, time: +time, session, revision: +revision, name });
  });
  if (!ours) throw new Refusal(`None of its ${ITEM}s is on this page. It belongs to another review.`);
  return { found, foreign: [...byToken.values()].filter((row) => data.spellings[word(row.decision)] !== "").length };
}

// Whoever gave the file's last answer, unless this browser already knows who they are.
function strangerIn(found) {
  const last = found.reduce((best, row) => (best && best.time > row.time ? best : row), null);
  return last && !store.state.people.some((person) => person.session === last.session) ? last : null;
}

// An empty answer was taken back if it has a clock's time. A low one only counts changes to a note.
const answerTime = ({ answer, time }) => (answer || time >= 1e9 ? time : -1);

// `stranger` is the reviewer at this page if `mine`. Nobody's answer replaces another person's.
function mergeDecisions(found, stranger, mine) {
  return store.change(null, (state) => {
    const people = new Map();
    const personOf = ({ name, session, revision }) => {
      if (!people.has(session || name)) people.set(session || name, store.person(name, session, revision));
      return people.get(session || name);
    };
    const worked = store.entries.some(Boolean);
    if (stranger && mine) {
      const [before, typed] = [state.me, store.me().name];
      state.me = personOf(stranger);
      for (const entry of store.entries) if (entry?.by === before) entry.by = state.me;
      if (!store.me().name && typed) Object.assign(store.me(), { name: typed, revision: store.me().revision + 1 });
    } else if (stranger && !worked && store.me().name === stranger.name) store.me().name = "";
    const counts = { taken: 0, kept: 0 };
    for (const row of found) {
      const [here, by] = [store.entries[row.at], personOf(row)];
      const [one, other] = [state.people[by], state.people[here?.by]];
      const samePerson = one === other || (one.name && one.name === other?.name);
      if (!here || (samePerson ? answerTime(row) > answerTime(here) : !here.answer && row.answer)) {
        const note = samePerson && here.answer ? row.note : row.note || (here?.note ?? "");
        store.entries[row.at] = { answer: row.answer, note, time: row.time, by };
        counts.taken += Boolean(row.answer);
      } else {
        here.note ||= samePerson && here.time > row.time && row.session ? "" : row.note;
        counts.kept += Boolean(row.answer) && String(pairLabels(row.at, row.answer)) !== String(pairLabels(row.at, here.answer));
      }
    }
    state.history = [];
    state.changed ||= worked && counts.taken > 0;
    return counts;
  });
}
