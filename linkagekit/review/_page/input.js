// Keys, clicks and typing. One deliberate action gives one answer.
const ACTIONS = {
  match: () => answer("match"),
  "non-match": () => answer(CLUSTERS && total ? splitAnswer() : "non-match"),
  unsure: () => answer("unsure"),
  previous: () => go(seek(view.filter, -1)),
  next: () => go(seek(view.filter, 1)),
  undo,
  save,
  reset,
  load: () => $("file").click(),
  "open-list": openList,
  "close-list": () => $("list").close(),
  earlier: () => drawList(listing.start - LISTED),
  later: () => drawList(listing.start + LISTED),
  "open-help": () => $("help").showModal(),
  "close-help": () => $("help").close(),
  apart: () => regroup(data.items[view.at].map(() => ALONE)),
};
for (const [id, action] of Object.entries(ACTIONS)) $(id)?.addEventListener("click", action);

const KEYS = {
  m: ACTIONS.match,
  n: ACTIONS["non-match"],
  u: ACTIONS.unsure,
  z: undo,
  s: save,
  l: openList,
  h: ACTIONS["open-help"],
  g: () => $("jump").focus(),
  c: (event) => $(view.answered && !event.shiftKey ? "last-note" : "note").focus(),
  arrowleft: ACTIONS.previous,
  arrowright: ACTIONS.next,
};
if (CLUSTERS && total) {
  for (const group of Array(10).keys()) KEYS[group] = () => setGroup(view.member, group);
  KEYS["?"] = () => setGroup(view.member, UNSURE);
  KEYS.escape = () => regroup(undefined);
  KEYS.arrowup = () => selectMember(-1);
  KEYS.arrowdown = () => selectMember(1);
}

let pointer = ""; // "mouse", "touch" or "pen", unless a key was used last
let menuClicked = false; // a menu that is shut without a choice keeps the focus, and tells nobody
let heldKey = null; // the shortcut that was pressed last, which must not go on to type
addEventListener("keydown", (event) => {
  let key = event.key?.toLowerCase() ?? "";
  // On a keyboard without Latin letters, go by the key's place.
  if (/^[^\x00-\x7f]$/.test(key)) key = event.code.replace(/Key|Digit/, "").toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  const { tagName } = event.target;
  pointer = "";
  const presses = key === "enter" || (key === " " && tagName === "BUTTON");
  if (!event.repeat) heldKey = null;
  else if (presses || key === heldKey) return event.preventDefault();
  if (document.querySelector("dialog[open]")) return;
  if (tagName === "SELECT" && menuClicked && /^\S$/.test(key)) $("scroller").focus();
  else if (command && key === "s") {
    if (event.target.id === "reviewer") $("scroller").focus(); // which signs, and may ask a question
    if ($("whose").open) return event.preventDefault();
  } else if (tagName === "INPUT" || tagName === "SELECT") {
    if (event.isComposing || (key !== "enter" && key !== "escape")) return;
    if (event.target.id === "jump" && key === "enter" && event.target.value.trim()) jump(event.target.value);
    event.preventDefault();
    return $("scroller").focus();
  }
  if (event.altKey || (command && key !== "s" && key !== "z") || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (!key.startsWith("arrow")) heldKey = key;
  if (!event.repeat || !heldKey) KEYS[key](event);
});

// The second click of a double-click, or tap of a double tap, would land on a pair nobody has seen.
const DOUBLE_TAP = 350; // milliseconds
const REPEATABLE = "#previous, #next, #earlier, #later, .groups button";
let lastTap = -Infinity;
addEventListener("pointerdown", (event) => (pointer = event.pointerType), true);
addEventListener(
  "click",
  (event) => {
    const pressed = event.target.closest("button");
    if (!pressed || !event.detail) return; // a key pressed it
    // A button that kept the focus would be pressed again by Space or Enter.
    if (!pressed.closest("dialog")) $("scroller").focus({ preventScroll: true });
    const again = event.detail > 1 || (pointer !== "mouse" && event.timeStamp - lastTap < DOUBLE_TAP);
    lastTap = event.timeStamp;
    if (again && !pressed.matches(REPEATABLE)) event.stopPropagation();
  },
  true,
);

$("reviewer").onchange = (event) => sign(cleanName(event.target.value));
for (const [id, place] of [["note", () => view.at], ["last-note", () => view.answered[0]]])
  $(id).oninput = (event) => {
    recordNote(place(), event.target.value);
    draw();
  };
$("jump").onblur = (event) => (event.target.value = "");
$("filter").onfocus = () => (menuClicked = Boolean(pointer));
$("filter").onchange = (event) => {
  setFilter(event.target.value);
  if (pointer) $("scroller").focus();
};
$("list-filter").onchange = (event) => {
  setFilter(event.target.value);
  findListed();
};
$("search").oninput = findListed;
$("search").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || event.repeat) return;
  event.preventDefault();
  $("rows").firstChild?.click();
};
$("file").onchange = (event) => {
  const [file] = event.target.files;
  if (file) load(file).finally(() => (event.target.value = ""));
};
$("scroller").onscroll = drawMore;
addEventListener("resize", drawMore);
addEventListener("storage", () => {
  store.refresh();
  draw();
});
addEventListener("beforeunload", (event) => {
  if (store.failed && anyWork()) event.preventDefault();
});

store.change([], () => {}); // finds out now, not after an hour's work, if nothing can be kept
draw();
$("scroller").focus();
