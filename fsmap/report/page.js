// The table of files. Users' text enters the page through textContent alone.
"use strict";

const ROWS_AT_ONCE = 100;
const [data, search, kind, order, rows, more, tally, nothing] = [
  "data", "search", "kind", "order", "rows", "more", "status", "nothing",
].map((id) => document.getElementById(id));

// macOS may store "â" as two code points, where a keyboard types one.
const folded = (text) => text.normalize().toLowerCase();

const files = JSON.parse(data.textContent).map(([path, kind, note, moment = "", address = path]) => {
  const url = kind === "listed" ? data.dataset.base + address : "";
  const date = moment.replace("T", " ");
  const urlPath = url && `/${url.split("/").slice(3).join("/")}`;
  return { path, kind, note, url, urlPath, date, text: folded([path, kind, note, url, date].join("\n")) };
});

const undatedLast = (a, b) => !a.date - !b.date;
const byDate = (a, b) => (a.date > b.date) - (a.date < b.date);
const ORDERS = {
  path: () => 0,
  newest: (a, b) => undatedLast(a, b) || byDate(b, a),
  oldest: (a, b) => undatedLast(a, b) || byDate(a, b),
};

let found = [];

// Every word must occur. A search that starts with a slash is instead the start of a file's path or its URL's.
function matcherFor(query) {
  if (query.startsWith("/")) {
    return (file) => file.text.startsWith(query.slice(1)) || file.urlPath.toLowerCase().startsWith(query);
  }
  const words = query.split(/\s+/);
  return (file) => words.every((word) => file.text.includes(word));
}

function hasChosenKind(file) {
  return kind.value === "left out" ? file.kind !== "listed" : !kind.value || file.kind === kind.value;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function rowFor(file) {
  const nameStart = file.path.slice(0, -1).lastIndexOf("/") + 1;
  const folder = element("span", { className: "quiet", textContent: file.path.slice(0, nameStart) });
  const name = element("span", { textContent: file.path.slice(nameStart) });
  const verdict = element("span", { className: "verdict", textContent: file.kind });
  verdict.dataset.kind = file.kind;
  const detail = file.url
    ? element("a", { href: file.url, textContent: file.urlPath })
    : element("span", { textContent: file.note });
  const dateSource = file.date && file.note && `From ${file.note}`;
  return element(
    "tr",
    {},
    element("th", { scope: "row", tabIndex: -1 }, folder, name),
    element("td", {}, verdict),
    element("td", { className: "quiet" }, detail),
    element("td", { className: "quiet", title: dateSource, textContent: file.date.slice(0, "2024-01-08 09:30".length) }),
  );
}

function showMore() {
  const added = found.slice(rows.children.length, rows.children.length + ROWS_AT_ONCE).map(rowFor);
  rows.append(...added);
  more.hidden = rows.children.length === found.length;
  return added;
}

function refresh() {
  found = files.filter(hasChosenKind).filter(matcherFor(folded(search.value.trim()))).sort(ORDERS[order.value]);
  rows.replaceChildren();
  showMore();
  nothing.hidden = found.length > 0;
  const [some, all] = [found, files].map((list) => list.length.toLocaleString("en"));
  const scope = document.getElementById("sampled") ? " in the sample" : "";
  tally.textContent = `${found.length ? some : "none"} of ${all}${scope}`;
}

for (const control of [search, kind, order]) control.addEventListener("input", refresh);

more.addEventListener("click", () => showMore()[0].firstChild.focus({ preventScroll: true }));

for (const link of document.querySelectorAll('a[href="#files"]')) {
  link.addEventListener("click", () => {
    search.value = link.dataset.search ?? "";
    kind.value = link.dataset.kind ?? "";
    refresh();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.select();
    search.focus();
  }
});

// Unlike the script's own start, this comes after a browser has restored the controls on "Back".
window.addEventListener("pageshow", refresh);
