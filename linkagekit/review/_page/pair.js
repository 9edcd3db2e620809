// One pair, and the other pairs that its records are in.
const RIVALS_SHOWN = 10;

function fieldRow([name, otherName], left, right) {
  const { verdict, sides } = compare(left, right);
  const heading = element("th", "", name, otherName ? element("small", "", otherName) : "");
  const cells = sides.map((pieces) => element("td", "value", marked(pieces)));
  const row = element("tr", "", heading, ...cells, element("td", "verdict", verdict));
  Object.assign(heading, { scope: "row", title: otherName && `In the right record: ${otherName}` });
  row.dataset.verdict = verdict;
  return row;
}

function rivalButton(at, record) {
  const other = data.items[at].find((each) => each !== record) ?? record;
  const fields = [...data.fields.keys()].filter((k) => data.records[other][k]);
  const which = element("span", "which", `Pair no. ${data.numbers[at]}`, chip(labelAt(at)));
  return button("row", () => go(at), which, recordBeside(other, data.records[record], fields));
}

// The rivals of one record, nearest in the set first if they don't all fit.
function rivalsOf(record, side) {
  const all = itemsWith[record];
  if (all.length < 2) return [];
  const start = Math.max(0, Math.min(all.indexOf(view.at) - RIVALS_SHOWN / 2, all.length - RIVALS_SHOWN - 1));
  const shown = all.slice(start, start + RIVALS_SHOWN + 1);
  const parts = [
    element("h2", "", `${recordName(record, side)} is also paired with`),
    element("p", "hint", "Each is a question of its own. Marks show what differs from that record."),
    ...shown.filter((at) => at !== view.at).map((at) => rivalButton(at, record)),
  ];
  const open = all.filter((at) => !labelAt(at));
  if (shown.length < all.length) parts.push(element("p", "hint", `And ${count(all.length - shown.length, "other")}.`));
  else if (open.length > 1)
    parts.push(button("rest", () => answer("non-match", open), `Answer non-match to all that are left: nos. ${open.map((at) => data.numbers[at]).join(", ")}`));
  return parts;
}

function drawPair() {
  const run = runAround(view.at);
  const records = [...data.items[view.at]];
  // Within one table the sides mean nothing, so the record that stays keeps its side.
  if (data.kind === "dedupe" && records[1] === run.record) records.reverse();
  const sides = ["Left record", "Right record"];
  const shared = sides[records.indexOf(run.record)].toLowerCase();
  $("run").textContent = run.length > 1 ? `Candidate ${view.at - run.first + 1} of ${run.length} for the ${shared}` : "";
  $("left").textContent = recordName(records[0], sides[0]);
  $("right").textContent = recordName(records[1], sides[1]);
  const [left, right] = records.map((record) => data.records[record]);
  const filled = [...data.fields.keys()].filter((k) => left[k] || right[k]);
  const empty = data.fields.filter((_, k) => !filled.includes(k)).map(([name]) => name);
  $("fields").replaceChildren(...filled.map((k) => fieldRow(data.fields[k], left[k], right[k])));
  $("empty").textContent = empty.length ? `Empty in both: ${empty.join(", ")}.` : "";
  $("rival-list").replaceChildren(...records.flatMap((record, side) => rivalsOf(record, sides[side])));
}
