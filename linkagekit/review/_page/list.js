// The list of all items, with its filter and search.
const LISTED = 50;
const hasNote = (at) => store.entries[at].some((entry) => entry.note);
const notesOn = (at) => store.entries[at].map((entry) => entry.note).filter(Boolean).join("; ");
const FILTERS = {
  all: ["All", () => true],
  unanswered: ["Unanswered", (at) => !labelAt(at)],
  ...Object.fromEntries(LABELS.map((label) => [label, [capital(WORDS[label]), (at) => labelAt(at) === label]])),
  noted: ["With a note", (at) => hasNote(at)],
};
const listing = { places: [], start: 0, texts: null };
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// The next item in a direction that passes a filter; with `wrap`, going round the end.
function seek(filter, step, wrap) {
  for (let n = 1; n < total; n++) {
    const at = wrap ? (view.at + n * step + total) % total : view.at + n * step;
    if (at < 0 || at >= total) break;
    if (FILTERS[filter][1](at)) return at;
  }
  return null;
}

function tally() {
  const counts = { all: total, unanswered: 0, match: 0, "non-match": 0, unsure: 0, noted: 0 };
  for (let at = 0; at < total; at++) {
    counts[labelAt(at) || "unanswered"]++;
    if (hasNote(at)) counts.noted++;
  }
  return counts;
}

function drawFilter(select, counts) {
  Object.entries(FILTERS).forEach(([name, [text]], k) => {
    if (!select.options[k]) select.add(new Option("", name));
    select.options[k].text = `${text} (${counts[name].toLocaleString("en")})`;
  });
  select.value = view.filter;
}

function findListed() {
  const words = searchable($("search").value).split(/\s+/).filter(Boolean);
  if (words.length) listing.texts ??= data.records.map((values, k) => searchable([data.ids[k], ...values].join("\n")));
  const has = (at, word) =>
    data.items[at].some((record) => listing.texts[record].includes(word)) || searchable(notesOn(at)).includes(word);
  listing.places = [...data.items.keys()].filter((at) => FILTERS[view.filter][1](at) && words.every((word) => has(at, word)));
  drawFilter($("list-filter"), tally());
  const here = words.length ? 0 : Math.max(0, listing.places.indexOf(view.at));
  drawList(here - (here % LISTED));
}

function listRow(at) {
  const lines = data.items[at].slice(0, 3).map((record) => element("bdi", "line", data.records[record].filter(Boolean).join(" · ")));
  const note = notesOn(at);
  const which = element("span", "which", `No. ${data.numbers[at]}`, CLUSTERS ? ` · ${data.items[at].length} records` : "", chip(labelAt(at)));
  const open = () => {
    $("list").close();
    go(at);
  };
  return button(at === view.at ? "row selected" : "row", open, which, ...lines, note ? element("em", "", note) : "");
}

function drawList(start) {
  const { places } = Object.assign(listing, { start });
  const shown = places.slice(start, start + LISTED);
  $("rows").replaceChildren(...shown.map(listRow));
  $("rows").scrollTop = 0;
  $("listed").textContent = shown.length ? `${start + 1}–${start + shown.length} of ${count(places.length, ITEM)}` : `No ${ITEM}s`;
  $("earlier").disabled = !start;
  $("later").disabled = start + LISTED >= places.length;
}

function openList() {
  findListed();
  $("list").showModal();
  $("rows").querySelector(".selected")?.scrollIntoView({ block: "center" });
}
