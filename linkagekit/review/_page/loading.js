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
  const names = (line, separator) => line.split(separator).map((cell) => word(cell.replaceAll('"', "")));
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
      const columns = rows.shift().map(word);
      const wanted = ["number", "decision", "note", "reviewer", "stamp", "pair"].map((name) => [name, columns.indexOf(name)]);
      return rows.map((row) => Object.fromEntries(wanted.map(([name, k]) => [name, row[k] ?? ""])));
    }
  throw new Refusal("It has no columns named decision and pair. Choose a file that this page saved.");
}

const freeText = (text) => (data.rules.noText.includes(text) ? "" : text.replace(/^'(?='*(?:[=@]|[-+](?![\d.]*$)))/, ""));
const word = (text) => searchable(text).replace(/\p{Cf}/gu, "").replace(/\s+/g, " ").trim().replace(/^'+/, "");
const JOINERS = new RegExp(data.rules.joiners, "g");

function labelIn(text) {
  const spelling = word(text).replace(JOINERS, "");
  if (Object.hasOwn(data.rules.spellings, spelling)) return data.rules.spellings[spelling];
  throw new Refusal(`It has the decision “${text.slice(0, 40)}”. Change that to match, non-match or unsure.`);
}

function readRow(cells) {
  const [token, mark] = [word(cells.pair), word(cells.stamp)];
  if ([token, mark].some((text) => +/^lk(\d+)-/.exec(text)?.[1] > data.rules.version)) throw new Refusal("It was saved by a newer page. Ask for that page.");
  const pair = readToken(token);
  if (pair && /^\d+$/.test(cells.number) && +cells.number !== pair.number)
    throw new Refusal("Its numbers have been parted from their pairs, as when only some columns are sorted.");
  return { token, ...pair, label: labelIn(cells.decision), note: freeText(cells.note), name: cleanName(freeText(cells.reviewer)), stamp: readStamp(mark) };
}

// The reviewers in a file, each with their rows by pair.
function reviewersIn(rows) {
  const unstamped = rows.filter((row) => !row.stamp);
  const names = new Set(unstamped.map((row) => row.name).filter(Boolean));
  const signature = names.size === 1 ? [...names][0] : ""; // people sign a sheet once, not on every row
  const unsigned = unstamped.filter((row) => row.key && !row.name).map((row) => [row.token, row.label]);
  const found = new Map();
  for (const row of rows.filter((row) => row.key && (row.stamp || row.label || row.note))) {
    const name = row.name || (row.stamp ? "" : signature);
    const id = row.stamp ? row.stamp.sessions.join() : `name ${name}`;
    if (!found.has(id)) found.set(id, { ...(row.stamp ?? unstampedReviewer(name, unsigned)), name, rows: new Map() });
    const earlier = found.get(id).rows.get(row.key);
    if (earlier?.label && row.label && earlier.label !== row.label) throw new Refusal(`It has two different answers on no. ${row.number}. Keep one of them.`);
    if (!earlier?.label) found.get(id).rows.set(row.key, row);
  }
  return [...found.values()];
}

// A file's entries on this page's items, whoever saved it, and how many answers are about something else.
function readDecisions(bytes) {
  const rows = csvRows(fileText(bytes)).filter((cells) => /^lk\d/.test(word(cells.pair))).map(readRow);
  const reviewers = reviewersIn(rows);
  const inFile = new Set(rows.map((row) => row.key));
  const keyOf = new Map(rows.map((row) => [row.token, row.key])); // saves reading most tokens twice
  const entries = [];
  let foreign = rows.filter((row) => row.label).length;
  let ours = false;
  eachItem((at, tokens) => {
    const keys = tokens.map((token) => keyOf.get(token) ?? readToken(token).key);
    ours ||= keys.some((key) => inFile.has(key));
    for (const reviewer of reviewers) {
      const own = keys.map((key) => reviewer.rows.get(key));
      if (!own.every(Boolean)) continue; // a cluster with other records is another question
      const answer = answerFrom(at, own.map((row) => row.label));
      if (answer === undefined) throw new Refusal(`Its answers on cluster ${data.numbers[at]} are not one way to split it.`);
      entries.push({ ...own[0].stamp, at, reviewer, answer, note: own.find((row) => row.note)?.note ?? "" });
      if (answer) foreign -= own.length;
    }
  });
  if (!ours) throw new Refusal(`None of its ${ITEM}s is on this page. It belongs to another review.`);
  return { entries, foreign, saver: reviewers.find((reviewer) => reviewer.saver) ?? reviewers.at(-1) };
}

// Counts the answers that were new, and those that gave way to the same reviewer's later one.
function mergeDecisions(entries) {
  const worked = anyWork();
  const reviewers = [...new Set(entries.map((entry) => entry.reviewer))];
  reviewers.forEach(enrol); // all first, as enrolling one may unite two others
  const places = new Map(reviewers.map((reviewer) => [reviewer, enrol(reviewer)]));
  const counts = { taken: 0, kept: 0 };
  for (const { at, reviewer, ...entry } of entries) {
    const by = places.get(reviewer);
    const [before, given, after] = [entryOf(at, by)?.answer, entry.answer, mergeEntry(at, by, entry).answer];
    if (!given) continue;
    if (!sameAnswer(at, given, after)) counts.kept++;
    else if (!sameAnswer(at, given, before)) counts.taken++;
  }
  store.state.history = [];
  store.state.changed ||= worked && counts.taken > 0;
  return counts;
}
