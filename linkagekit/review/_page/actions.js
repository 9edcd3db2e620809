// What the reviewer can do.
function go(at, { answered = null, undone = false } = {}) {
  if (at === null || !total) return;
  Object.assign(view, { at, answered, undone, member: 0 });
  store.change([], (state) => (state.slot = data.slots[at]));
  notify("");
  $("scroller").scrollTop = 0;
  draw();
}

function answer(given, places = [view.at]) {
  if (!total) return;
  if (!given) return notify("First give the records that don't belong another group, or Alone. Then press Split.");
  if (unrecorded(view.at) && !sameAnswer(view.at, given, draftOf(view.at)))
    return notify("That answer would discard the groups you have marked. " + howToRecord(), button("", () => regroup(undefined), "Drop the marks (Esc)"));
  recordAnswer(places, given);
  const next = seek(view.filter === "all" ? "unanswered" : view.filter, 1, true);
  go(next ?? view.at, { answered: places });
  if (next === null && view.filter !== "all") notify(`No other ${ITEM} is under “${FILTERS[view.filter][0]}”.`, button("", () => setFilter("all"), "Show all"));
  // The blink shows that an answer was recorded, even if it reads much like the last.
  if (!matchMedia("(prefers-reduced-motion)").matches) $("recorded").animate({ opacity: [0.1, 1] }, 300);
}

function undo() {
  const places = takeBack();
  if (places.length) go(places[0], { undone: true });
}

function setFilter(filter) {
  view.filter = filter;
  const first = data.items.findIndex((_, at) => FILTERS[filter][1](at));
  go(FILTERS[filter][1](view.at) || first < 0 ? view.at : first);
  if (first < 0) notify(`No ${ITEM} is under “${FILTERS[filter][0]}”.`);
}

function jump(text) {
  const at = data.numbers.indexOf(Number(text.replace(/[\s,]/g, "")));
  if (at >= 0) go(at);
  else notify(`This page has no ${ITEM} no. ${text}. Its first is ${data.numbers[0]} and its last ${data.numbers.at(-1)}.`);
}

function save() {
  const name = download();
  draw();
  const left = unrecordedPlaces().length;
  const lacking = left ? ` It lacks the groups that you marked in ${count(left, ITEM)} and did not record.` : "";
  notify(`Asked the browser to download ${name}. Check that it is among your downloads; if not, allow downloads and save again.${lacking}`);
}

async function load(file) {
  let read;
  try {
    read = readDecisions(new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    return notify(`Nothing was loaded from ${file.name}. ${error instanceof Refusal ? error.message : "It can't be read."}`);
  }
  store.refresh();
  const whose = await askAboutFile(read.saver);
  if (!whose) return;
  const { taken, kept } = store.change(null, () => {
    seat(read.saver, whose);
    return mergeDecisions(read.entries);
  });
  const first = data.items.findIndex((_, at) => !labelAt(at));
  view.filter = "all";
  go(first < 0 ? view.at : first);
  const report = [
    `Loaded ${count(taken, "new answer")} from ${file.name}.`,
    kept && `On ${count(kept, ITEM)}, the answer that was already here is the same reviewer's, no older, and was kept.`,
    read.foreign && `Left out ${count(read.foreign, "answer")} on ${ITEM}s that are not on this page.`,
  ];
  notify(report.filter(Boolean).join(" "));
  fill($("reviewer"), me().name);
  $(whose.fileMine === false && !me().name ? "reviewer" : "scroller").focus();
}

function reset() {
  if (!confirm("Erase every answer and note on this page? Files you have saved are kept.")) return;
  eraseWork();
  view.filter = "all";
  go(0);
}
