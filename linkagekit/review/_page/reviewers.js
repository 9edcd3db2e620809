// Who has worked on the page. A reviewer is known by their place in the state's list, "by".
// Files know them by their sessions, words that stay when the name is corrected, and by that name.
// Whatever changes a reviewer is called within store.change.
const me = () => store.state.reviewers[store.state.me];
const nameOf = (by) => store.state.reviewers[by].name || "another reviewer";
const cleanName = (text) => text.trim().normalize("NFC");
const shareName = (one, other) => Boolean(one.name) && one.name === other.name;

// A session that was worked out from unstamped rows may fit two people, so the random ones decide.
const randomSessions = ({ sessions }) => sessions.filter((session) => !/^(named|unsigned)\d+$/.test(session));
function shareSession(one, other) {
  const ours = randomSessions(other).length && randomSessions(one).length ? randomSessions(one) : one.sessions;
  return ours.some((session) => other.sessions.includes(session));
}

function rename(name, reviewer = me()) {
  if (name === reviewer.name) return;
  Object.assign(reviewer, { name, revision: reviewer.revision + 1 });
  store.state.changed ||= anyWork();
}

function switchTo(by) {
  const reviewer = store.state.reviewers[by];
  if (!randomSessions(reviewer).length) absorb(reviewer, newReviewer(""));
  if (by !== store.state.me) Object.assign(store.state, { me: by, history: [] });
}

// Takes in another account of the same reviewer. The name that was corrected last stands.
function absorb(reviewer, { sessions, name, revision }) {
  reviewer.sessions = [...new Set([...reviewer.sessions, ...sessions])].sort();
  if (revision > reviewer.revision || (revision === reviewer.revision && !reviewer.name)) Object.assign(reviewer, { name, revision });
}

// Makes two reviewers one, at the first's place. The other place is left empty, as entries point to places.
function unite(by, other) {
  if (by === other) return by;
  const { state } = store;
  absorb(state.reviewers[by], state.reviewers[other]);
  state.reviewers[other] = { sessions: [], name: "", revision: 0 };
  store.entries.forEach((entries, at) => {
    const moved = entryOf(at, other);
    if (!moved) return;
    entries.splice(entries.indexOf(moved), 1);
    mergeEntry(at, by, moved);
  });
  if (state.me === other) state.me = by;
  return by;
}

// The place of a reviewer, who is added unless already known by a session or by name.
function enrol(reviewer) {
  const { reviewers } = store.state;
  const known = [...reviewers.keys()].filter((by) => shareSession(reviewers[by], reviewer) || shareName(reviewers[by], reviewer));
  if (!known.length) return reviewers.push({ sessions: reviewer.sessions, name: reviewer.name, revision: reviewer.revision }) - 1;
  if (randomSessions(reviewer).length) known.reduce(unite);
  absorb(reviewers[known[0]], reviewer);
  return known[0];
}

// Rows without a stamp get their session from their name or, if unsigned, from their [token, label].
// read_decisions works it out in the same way, and so knows whose work a later file continues.
function unstampedReviewer(name, answers) {
  const lines = answers.filter(([, label]) => label).map(([token, label]) => `${token} ${label}`);
  const session = name ? `named${checksum(name)}` : `unsigned${checksum(lines.sort().join("\n"))}`;
  return { sessions: [session], name, revision: 0 };
}
