// Takes in what a page of version 1 left for the same pairs, and leaves that as it is.
function adoptVersion1() {
  const old = data.earlierKey && store.news(data.earlierKey);
  const sum = old && checksum(JSON.stringify(old));
  if (!old || sum === store.state.adopted?.sum) return;
  store.change(null, (state) => {
    const time = (state.adopted?.time ?? 0) + 1; // after that page's files, and before any work on this one
    const name = cleanName(old.reviewer);
    const untouched = !anyWork();
    if (untouched) rename(name);
    // That page kept each answer with the name of its moment, and gave unsigned ones the last name.
    const unsigned = Object.entries(old.answers).flatMap(([at, [label, who]]) => (who ? [] : [[data.tokens[at], label]]));
    const last = name ? enrol(unstampedReviewer(name, [])) : state.me;
    if (unsigned.length) absorb(state.reviewers[last], unstampedReviewer("", unsigned));
    for (const [at, [answer, who]] of Object.entries(old.answers))
      mergeEntry(at, who ? enrol(unstampedReviewer(cleanName(who), [])) : last, { answer, answered: time });
    for (const [at, note] of Object.entries(old.notes)) mergeEntry(at, standing(at)?.by ?? last, { note, noted: time });
    if (untouched) {
      state.slot = data.slots[old.at];
      state.history = old.history.filter(([at]) => entryOf(at)?.answer).map(([at, before]) => [[data.slots[at], before?.[0] ?? ""]]);
    }
    Object.assign(state, { adopted: { sum, time }, changed: anyWork() });
  });
}

adoptVersion1();
