// One cluster, whose records the reviewer sorts into groups.
const WIDEST = 48; // letters on a line of one field

const asGroups = (at, given) => (Array.isArray(given) ? given : data.items[at].map(() => ({ "non-match": ALONE, unsure: UNSURE })[given] ?? 1));
const groupsOf = (at) => asGroups(at, draftOf(at) ?? standing(at)?.answer);

// Whether the groups marked in a cluster say something that its answer does not.
const unrecorded = (at) => Boolean(draftOf(at)) && !sameAnswer(at, draftOf(at), standing(at)?.answer ?? "match");
const unrecordedPlaces = () => Object.keys(store.state.drafts).map((slot) => placeOfSlot[slot]).filter(unrecorded);

function regroup(groups) {
  store.change([], (state) => (state.drafts[data.slots[view.at]] = groups));
  notify("");
  Object.assign(view, { answered: null, undone: false });
  draw();
}

function setGroup(member, group) {
  view.member = member;
  regroup(groupsOf(view.at).map((own, k) => (k === member ? group : own)));
}

function selectMember(step) {
  view.member = Math.max(0, Math.min(data.items[view.at].length - 1, view.member + step));
  draw();
  $("members").children[view.member].scrollIntoView({ block: "nearest" });
}

// The groups as an answer, or nothing if they split nothing. Two records split in one way only.
function splitAnswer() {
  if (data.items[view.at].length === 2 && !unrecorded(view.at) && !draftOf(view.at)?.includes(UNSURE)) return "non-match";
  const labels = pairLabels(view.at, groupsOf(view.at));
  if (labels.every((label) => label === "match")) return null;
  return labels.every((label) => label === labels[0]) ? labels[0] : groupsOf(view.at);
}

const howToRecord = () => `Press ${splitAnswer() ? "Split" : "All the same"} to record these groups.`;

function commonest(values) {
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce((best, each) => (each[1] > best[1] ? each : best), ["", 0])[0];
}

function memberRow(record, member) {
  const choices = element("span", "groups");
  Object.assign(choices, { role: "group", ariaLabel: `Group of record ${member + 1}` });
  const place = data.about["earlier answers"] ? `#${member + 1} · ` : ""; // as those answers name it
  const row = element("div", "row", element("span", "which", place + recordName(record, "Record"), choices));
  row.onclick = (event) => event.target.closest("button") || selectMember(member - view.member);
  return row;
}

// The values are drawn once for each cluster, as marking hundreds of records takes a moment.
function drawMembers() {
  const records = data.items[view.at];
  const usual = data.fields.map((_, k) => commonest(records.map((record) => data.records[record][k])));
  const fields = [...usual.keys()].filter((k) => usual[k]);
  // A field is as wide in one record as in the next, so that they line up.
  const longest = (k) => Math.max(data.fields[k][0].length, ...records.map((record) => data.records[record][k].length));
  const widths = usual.map((_, k) => Math.min(longest(k), WIDEST) + 1);
  const rows = records.map(memberRow);
  rows.forEach((row, member) => row.append(recordBeside(records[member], usual, fields, widths)));
  $("members").replaceChildren(...rows);
  $("members").dataset.at = view.at;
}

function drawCluster() {
  if ($("members").dataset.at !== String(view.at)) drawMembers();
  const groups = groupsOf(view.at);
  const numbers = Array.from({ length: Math.max(1, ...groups) + 1 }, (_, k) => [k + 1, String(k + 1)]);
  const choices = [[UNSURE, "?"], [ALONE, "Alone"], ...numbers];
  [...$("members").children].forEach((row, member) => {
    const box = row.querySelector(".groups");
    while (box.children.length > choices.length) box.lastChild.remove();
    for (const [group, text] of choices.slice(box.children.length)) box.append(button("", () => setGroup(member, group), text));
    choices.forEach(([group], k) => box.children[k].setAttribute("aria-pressed", group === groups[member]));
    row.classList.toggle("selected", member === view.member);
    row.style.setProperty("--group", groups[member] > 0 ? `oklch(60% .16 ${160 + 100 * groups[member]})` : "var(--line)");
  });
  $("run").textContent = count(groups.length, "record");
}
