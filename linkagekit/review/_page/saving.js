// The decisions as a file to send back.
function csvCell(value) {
  // The apostrophe stops a spreadsheet from running the text as a formula.
  const text = String(value).trim().replace(/^(?='*(?:[=@]|[-+](?![\d.]*$)))/, "'");
  return '"' + text.replaceAll('"', '""') + '"';
}

function decisionsAsCsv() {
  const rows = [["number", "decision", "note", "reviewer", "stamp", "pair"]];
  eachItem((at, tokens) => {
    for (const entry of store.entries[at].length ? store.entries[at] : [null]) {
      const { name } = entry ? store.state.reviewers[entry.by] : me();
      pairLabels(at, entry?.answer).forEach((label, k) => {
        rows.push([data.numbers[at], label, k ? "" : (entry?.note ?? ""), name, entry ? stampOf(entry) : "", tokens[k]]);
      });
    }
  });
  return rows.map((row) => row.map(csvCell).join(",") + "\r\n").join("");
}

// The name tells apart sets, reviewers and each reviewer's saves.
function fileName(now) {
  const plain = (text) => [...text.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()].slice(0, 24).join("").replaceAll(" ", "-");
  const local = new Date(now - now.getTimezoneOffset() * 60000).toISOString();
  const time = local.slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
  const parts = ["decisions", plain(data.name), data.digest.slice(0, 4), plain(me().name), time];
  return parts.filter(Boolean).join("-") + ".csv";
}

// A page is never told whether its download was allowed, so it records only that it asked.
function download() {
  store.refresh();
  const now = new Date();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", decisionsAsCsv()], { type: "text/csv" }));
  link.download = fileName(now);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 600000);
  store.change([], (state) => Object.assign(state, { changed: false, downloaded: +now }));
  return link.download;
}
