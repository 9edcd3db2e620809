// Where the reviewer is, and drawing all that surrounds the pair or the cluster.
// `answered` holds the places of the last answer, for as long as nothing else has been done.
const view = { at: placeOfSlot[store.state.slot] ?? 0, filter: "all", member: 0, answered: null, undone: false };

const REASONS = new Map(data.reasons);
const PROBABILITIES = data.about.score?.every((score) => score >= 0 && score <= 1);

function facts(at) {
  const [score, reason] = ["score", "reason"].map((name) => data.about[name]?.[at]);
  const scale = PROBABILITIES ? "from 0 (different) to 1 (the same)" : "where higher is more alike";
  return [
    reason && REASONS.get(reason),
    score && `Computer's score: ${+score}, ${scale}.`,
  ].filter(Boolean);
}

// Leaves a box alone if it is right, so that the caret stays where it is.
function fill(box, text) {
  if (box.value !== text) box.value = text;
}

function othersSay(at) {
  const others = store.entries[at].filter(({ by, answer, note }) => by !== store.state.me && (answer || note));
  return others.map(({ by, answer, note }) => `${nameOf(by)}: ${[WORDS[labelOf(answer)], note && `“${note}”`].filter(Boolean).join(", ")}`).join(" · ");
}

function drawItem() {
  const { at } = view;
  const [entry, label] = [standing(at), labelAt(at)];
  const other = label && entry.by !== store.state.me ? ` (${nameOf(entry.by)})` : "";
  $("position").textContent = `${capital(ITEM)} no. ${data.numbers[at]}`;
  Object.assign($("answer"), { textContent: (WORDS[label] ?? "") + other, className: "chip " + label });
  $("about").textContent = facts(at).join(" ");
  const earlier = data.about["earlier answers"]?.[at];
  $("dispute").textContent = earlier ? `Reviewers disagreed, and your answer settles it. ${earlier}.` : "";
  $("others").textContent = othersSay(at);
  fill($("note"), entryOf(at)?.note ?? "");
  $("note").placeholder = `Note on no. ${data.numbers[at]}, above (${view.answered ? "Shift+C" : "C"})`;
  for (const each of LABELS) $(each).setAttribute("aria-pressed", each === label);
  $("undo").disabled = !store.state.history.length;
  $("previous").disabled = seek(view.filter, -1) === null;
  $("next").disabled = seek(view.filter, 1) === null;
  if (CLUSTERS) drawCluster();
  else drawPair();
}

function drawReceipt() {
  const [at, ...others] = view.answered ?? [];
  $("last-note").hidden = !view.answered;
  if (view.undone) return $("recorded").replaceChildren(`Took back the answer on no. ${data.numbers[view.at]}`);
  if (!view.answered) return $("recorded").replaceChildren(unrecorded(view.at) ? howToRecord() : "");
  const more = others.length ? ` and ${others.length} more` : "";
  $("recorded").replaceChildren(`No. ${data.numbers[at]}${more}: `, chip(labelAt(at)));
  $("last-note").placeholder = `Note on no. ${data.numbers[at]} (C)`;
  fill($("last-note"), entryOf(at)?.note ?? "");
}

function drawMore() {
  const last = (CLUSTERS ? $("members") : $("fields")).getBoundingClientRect();
  $("more").hidden = last.bottom <= $("scroller").getBoundingClientRect().bottom + 8;
}

function draw() {
  const counts = tally();
  const answered = total - counts.unanswered;
  const { changed, downloaded } = store.state;
  const when = new Date(downloaded).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  Object.assign($("progress"), { max: total || 1, value: answered });
  $("count").textContent = `${answered.toLocaleString("en")} of ${total.toLocaleString("en")} answered`;
  $("saved").textContent = changed ? "· not yet in a file" : downloaded ? `· download requested ${when}` : "";
  if (!$("reviewer").matches(":focus")) fill($("reviewer"), me().name);
  drawFilter($("filter"), counts);
  $("no-storage").hidden = !store.failed;
  const drafts = unrecordedPlaces();
  const elsewhere = drafts.filter((at) => at !== view.at);
  $("drafts").hidden = !elsewhere.length;
  $("drafts").replaceChildren(`The groups marked in ${count(elsewhere.length, "other " + ITEM)} are not recorded yet.`, button("", () => go(elsewhere[0]), "Go there"));
  $("done").hidden = answered < total || drafts.length > 0;
  $("done").textContent = total
    ? `Every ${ITEM} has an answer. Save your decisions and send the file back.`
    : `There are no ${ITEM}s to review.`;
  $("main").hidden = $("bar").hidden = $("tools").hidden = !total;
  if (!total) return;
  drawItem();
  drawReceipt();
  drawMore();
}
