// Finding out who is at the page. No answer passes to another name unless the reviewer says it is theirs.
// Resolves to true for "They are mine", false for "I am taking over", and null if cancelled.
function askWhose(question) {
  const dialog = $("whose");
  $("whose-name").textContent = question;
  dialog.showModal();
  return new Promise((resolve) => {
    const choose = (choice) => () => {
      dialog.close();
      $("scroller").focus();
      resolve(choice);
    };
    $("mine").onclick = choose(true);
    $("theirs").onclick = choose(false);
    $("cancel").onclick = dialog.oncancel = choose(null);
  });
}

function askAboutWorkHere() {
  const work = `This browser already holds work on ${count(workBy(store.state.me), ITEM)}`;
  return askWhose(`${work}, ${me().name ? `by ${me().name}` : "with no name"}. Whose answers are those?`);
}

// A new name corrects the old one, or somebody else has sat down.
async function sign(name) {
  store.refresh();
  const worked = workBy(store.state.me) > 0;
  if (name === me().name || (worked && !name)) return draw();
  const known = store.state.reviewers.some((reviewer) => shareName(reviewer, { name }));
  const mine = worked && !(known && me().name) ? await askAboutWorkHere() : !known;
  if (mine === null) return draw();
  store.change(null, (state) => {
    if (!mine) return switchTo(enrol(newReviewer(name)));
    if (known) unite(enrol(newReviewer(name)), state.me);
    rename(name);
  });
  Object.assign(view, { answered: null, undone: false });
  draw();
  if (known) notify(`You are going on as ${name}.`);
}

// Asks what must be known before the file of `saver` is loaded. Null if cancelled.
async function askAboutFile(saver) {
  if (!saver || shareSession(saver, me())) return {};
  const fileMine = await askWhose(saver.name ? `This file holds answers by ${saver.name}.` : "This file is not signed.");
  const sameName = shareName(saver, me());
  const unclear = fileMine ? !(saver.name && me().name) : sameName;
  if (fileMine === null) return null;
  if (!unclear) return { fileMine, hereMine: !fileMine || sameName };
  const hereMine = workBy(store.state.me) ? await askAboutWorkHere() : true;
  return hereMine === null ? null : { fileMine, hereMine };
}

// Puts at the page whoever those answers describe.
function seat(saver, { fileMine, hereMine }) {
  if (fileMine === undefined) return;
  if (!fileMine) {
    if (!hereMine) switchTo(enrol(newReviewer("")));
    else if (shareName(saver, me())) rename("");
    return;
  }
  const typed = me().name;
  const by = enrol(saver);
  const name = store.state.reviewers[by].name;
  if (!hereMine) return switchTo(by);
  unite(by, store.state.me);
  rename(name || typed);
}
