// The pieces that every view is made of.
const $ = (id) => document.getElementById(id);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);

// Values only ever become text nodes, so markup in a record stays text.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const button = (className, onclick, ...children) => Object.assign(element("button", className, ...children), { onclick });
const chip = (label) => element("span", "chip " + label, WORDS[label] ?? "");
const recordName = (record, otherwise) => (data.ids.length ? `${otherwise} ${data.ids[record]}` : otherwise);

function marked(pieces) {
  if (!pieces.length) return element("span", "missing", "—");
  const shown = ([text, mark]) => (mark ? element(mark === "moved" ? "u" : "mark", "", text) : text);
  return element("bdi", "", ...pieces.map(shown));
}

// A whole record, with what differs from `reference` marked, for the fields at these places.
function recordBeside(record, reference, fields, widths = []) {
  const cells = fields.map((k) => {
    const value = marked(compare(data.records[record][k], reference[k]).sides[0]);
    const cell = element("span", "cell", element("small", "", data.fields[k][0]), value);
    if (widths[k]) cell.style.setProperty("--width", `${widths[k]}ch`);
    return cell;
  });
  return element("span", "values", ...cells);
}

function notify(text, ...buttons) {
  $("message").replaceChildren(text, ...buttons);
  $("message").hidden = !text;
  if (text) $("scroller").scrollTop = 0;
}
