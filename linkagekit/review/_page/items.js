// What the page asks about. An item is a pair or a cluster, and is known by its place, "at".
const data = JSON.parse(document.getElementById("data").textContent);
const total = data.items.length;
const CLUSTERS = data.kind === "cluster";
const ITEM = CLUSTERS ? "cluster" : "pair";
const LABELS = ["match", "non-match", "unsure"];
const WORDS = CLUSTERS
  ? { match: "all the same", "non-match": "split", unsure: "unsure" }
  : { match: "match", "non-match": "non-match", unsure: "unsure" };

// An answer is one of the labels or, for a cluster, a group for each record: 1, 2, ... or these.
const ALONE = 0;
const UNSURE = -1;

// The label of every two records of an item, in the order of its tokens.
function pairLabels(at, answer) {
  const size = data.items[at].length;
  if (!Array.isArray(answer)) return Array((size * (size - 1)) / 2).fill(answer ?? "");
  return answer.flatMap((one, i) =>
    answer.slice(i + 1).map((other) => {
      if (one === UNSURE || other === UNSURE) return "unsure";
      return one === other && one !== ALONE ? "match" : "non-match";
    }),
  );
}

const sameAnswer = (at, one, other) => pairLabels(at, one).join() === pairLabels(at, other).join();

// The answer that gives these labels; undefined if no grouping does.
function answerFrom(at, labels) {
  if (labels.every((label) => label === labels[0])) return labels[0];
  const groups = data.items[at].map(() => UNSURE);
  let count = 0;
  for (let i = 0, k = 0; i < groups.length; i++)
    for (let j = i + 1; j < groups.length; j++, k++) {
      if (labels[k] === "unsure") continue;
      for (const each of [i, j]) groups[each] = Math.max(groups[each], ALONE);
      if (labels[k] === "match") groups[j] = groups[i] ||= ++count;
    }
  return pairLabels(at, groups).join() === labels.join() ? groups : undefined;
}

function labelOf(answer) {
  if (!Array.isArray(answer)) return answer ?? "";
  return answer.includes(UNSURE) ? "unsure" : "non-match";
}

// Calls back with each item's place and tokens.
function eachItem(visit) {
  let start = 0;
  data.items.forEach(({ length }, at) => {
    visit(at, data.tokens.slice(start, (start += (length * (length - 1)) / 2)));
  });
}

const itemsWith = data.records.map(() => []);
data.items.forEach((records, at) => new Set(records).forEach((record) => itemsWith[record].push(at)));

// The record that a pair shares with its neighbours, the first if both are shared, and that run of pairs.
function runAround(at) {
  const runs = data.items[at].map((record) => {
    let [first, last] = [at, at];
    while (data.items[first - 1]?.includes(record)) first--;
    while (data.items[last + 1]?.includes(record)) last++;
    return { record, first, length: last - first + 1 };
  });
  return runs[0].length === 1 && runs[1].length > 1 ? runs[1] : runs[0];
}
