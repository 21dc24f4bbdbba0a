// Shows the table of files, and runs its controls. Users' text enters the page only as text nodes, never as HTML.

const ROWS_AT_ONCE = 100;
const NEEDS_NO_QUOTES = /^[\w+=:./-]+$/; // wording.py has the same pattern.
const ENDS_IN_AN_EXTENSION = /^\S+\.[a-z]\w+$/i;
const search = document.getElementById("search");
const kind = document.getElementById("kind");
const section = document.getElementById("section");
const order = document.getElementById("order");
const rows = document.getElementById("rows");
const more = document.getElementById("more");
const rowCount = document.getElementById("row-count");
const nothing = document.getElementById("nothing");
const answer = document.getElementById("answer");
const unsearched = document.getElementById("unsearched");
const widen = document.getElementById("widen");
const unprinted = document.getElementById("unprinted");

const number = (count) => count.toLocaleString("en");

// The menus

function isChosenInMenus(file) {
  const hasKind = kind.value === "left out" ? file.kind !== "listed" : !kind.value || file.kind === kind.value;
  return hasKind && (!section.value || file.section === section.value);
}

const undatedLast = (a, b) => !a.date - !b.date;
const ORDERS = {
  path: () => 0,
  newest: (a, b) => undatedLast(a, b) || compare(b.date, a.date),
  oldest: (a, b) => undatedLast(a, b) || compare(a.date, b.date),
};

// The table

let matches = [];
let shownCount = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const withCode = (text) => text.split(IN_BACKTICKS).map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));

function rowFor(file) {
  const nameStart = file.path.slice(0, -1).lastIndexOf("/") + 1;
  const folder = element("span", { className: "quiet" }, file.path.slice(0, nameStart));
  const status = element("span", { className: "status" }, file.kind);
  status.dataset.kind = file.kind;
  const detail = file.url ? [element("a", { href: file.url }, file.urlPath)] : withCode(file.note);
  const dateSource = file.date && file.note && `From ${file.note}`;
  return element(
    "tr",
    {},
    element("th", { scope: "row", tabIndex: -1 }, folder, file.path.slice(nameStart)),
    element("td", {}, status),
    element("td", { className: "quiet" }, ...detail),
    element("td", { className: "quiet", title: dateSource, textContent: file.minute }),
  );
}

function rowForHeading(text) {
  return element("tr", {}, element("td", { colSpan: 4 }, element("h3", {}, text)));
}

// Adds rows to the table until it has this many, and returns the new ones.
function showUpTo(count) {
  const added = matches.slice(shownCount, count).map(rowFor);
  rows.append(...added);
  shownCount += added.length;
  more.hidden = shownCount === matches.length;
  return added;
}

const code = (text) => element("code", {}, text);
const strong = (text) => element("strong", {}, text);

// Returns the `fsmap explain` command for this query, quoted for a shell.
function explainCommand(query) {
  const target = query.includes("://") ? query : query.replaceAll("\\", "/").replace(/^-/, "./-");
  const quoted = NEEDS_NO_QUOTES.test(target) ? target : `'${target.split("'").join(site.quoteInQuotes)}'`;
  return element("code", { className: "command" }, `${data.dataset.explain} ${quoted}`);
}

// Returns the message to show above the table, for a query that is a path or URL.
function messageFor({ file, isInside, emptyFolder, sameName }, query, readings) {
  if (sameName?.length > 1) return [strong(`${number(sameName.length)} files have that name.`)];
  if (isInside) {
    const folder = code(file.path);
    return [strong("Not listed."), " That would be in ", folder, ", which is left out with all that it holds."];
  }
  if (file?.kind === "removed") return [strong("Not listed."), " A build would remove it from the sitemap."];
  if (file) return [strong(file.url ? "Listed." : "Not listed.")];
  const noSuchPage = strong("No such page.");
  const isOutside = !readings.paths.length && !readings.addresses.length;
  if (isOutside) return [noSuchPage, " That URL is not under ", code(site.base), "."];
  const byRule = ruleAnswerFor(readings);
  if (byRule) return [strong("Not listed."), ` It has no file, and the host answers ${byRule}.`];
  if (isSample) return [strong("Not in the sample."), " To look it up, run: ", explainCommand(query)];
  const indexNames = site.indexNames.join(" or ");
  if (emptyFolder) return [noSuchPage, " ", code(emptyFolder), ` is a folder with no ${indexNames}.`];
  if (query.includes("?")) return [noSuchPage, " A URL with a query is listed only as an extra URL."];
  if (ENDS_IN_AN_EXTENSION.test(query) && !hasPageExtension(query)) {
    return [noSuchPage, ` Only files that end in ${site.extensions.map((each) => `.${each}`).join(", ")} are pages.`];
  }
  const isBareName = !/[\\/]/.test(query);
  if (isBareName && leftOutFolders.length) return [strong("Not found."), " It may be in a folder that is left out."];
  if (site.hasRules) return [strong("No such file."), " To see if one of the host’s rules matches it, run: ", explainCommand(query)];
  return [noSuchPage];
}

// Returns the note that the search does not cover the files in ignored folders.
function noteOnIgnoredFolders() {
  const names = leftOutFolders.slice(0, 3).map((folder) => folder.path).join(", ");
  const others = leftOutFolders.length > 3 ? ` and ${number(leftOutFolders.length - 3)} more` : "";
  const which = names && ` (${names}${others})`;
  return `Ignored folders were not searched${which}. For a file in one, give its whole path or URL.`;
}

// Returns the exact answer for a query, in one of the forms that search.js describes. If the query is only the end
// of a path, `sameName` holds every file that it fits.
function exactAnswer(query, readings, isPathOrUrl) {
  if (!query) return {};
  const result = answerFor(readings);
  if (result.file) return result;
  const removedRow = removedRowFor(readings, query);
  if (removedRow) return { file: removedRow };
  if (isPathOrUrl && !ruleAnswerFor(readings)) {
    const sameName = filesEndingIn(query);
    if (sameName.length) return { file: sameName[0], sameName };
  }
  return result;
}

// Fills the table, and the notes around it, from the search box and the menus.
function refresh() {
  const query = search.value.trim().replace(/^(["'])(.+)\1$/, "$2"); // Windows puts a copied path in quotes.
  const hasFolder = /[\\/]/.test(query);
  const isPathOrUrl = hasFolder || hasPageExtension(query) || ENDS_IN_AN_EXTENSION.test(query);
  const readings = readingsOf(query);
  const result = exactAnswer(query, readings, isPathOrUrl);

  // The menus never hide the answer for a path or URL. They do for a single word, which may be only a search.
  let exact = [];
  if (result.file && (isPathOrUrl || isChosenInMenus(result.file))) exact = result.sameName ?? [result.file];
  const inAnswer = new Set(exact);
  const others = nearMatches(query, readings, exact.length > 0).filter((file) => !inAnswer.has(file));
  const near = others.filter(isChosenInMenus).sort(ORDERS[order.value]);
  const hasAnswer = isPathOrUrl || exact.length > 0;
  matches = [...exact, ...near];
  shownCount = 0;
  rows.replaceChildren();
  showUpTo(exact.length);
  if (hasAnswer && near.length) rows.append(rowForHeading("Near matches"));
  showUpTo(ROWS_AT_ONCE);

  answer.replaceChildren(...(hasAnswer ? messageFor(result, query, readings) : []));
  rows.closest("table").hidden = matches.length === 0;
  nothing.hidden = hasAnswer || others.length > 0;
  const mayHaveUnsampledFolders = isSample && document.querySelector('#statuses [data-kind="ignored"]');
  unsearched.hidden = !query || hasFolder || !(leftOutFolders.length || mayHaveUnsampledFolders);
  unsearched.textContent = noteOnIgnoredFolders();
  widen.hidden = near.length > 0 || others.length === 0;
  widen.textContent = `Show ${number(others.length)} with another status or section`;
  const count = matches.filter((file) => file.kind !== "removed").length;
  rowCount.textContent = `${count ? number(count) : "none"} of ${number(files.length)}${isSample ? " in the sample" : ""}`;
}

// The controls

function choose(choice) {
  search.value = choice.search ?? "";
  kind.value = choice.kind ?? "";
  section.value = choice.section ?? "";
  refresh();
}

function goToSearch() {
  search.focus({ preventScroll: true });
  search.select();
  search.closest("section").scrollIntoView(); // The results should be in view too.
}

for (const control of [search, kind, section, order]) control.addEventListener("input", refresh);

// On a phone, the menus and the keyboard would push the answer out of view.
search.addEventListener("input", () => {
  const isOutOfView = answer.getBoundingClientRect().bottom > window.visualViewport.height;
  if (answer.textContent && isOutOfView) search.scrollIntoView();
});

for (const link of document.querySelectorAll('a[href="#files"]')) {
  link.addEventListener("click", () => choose(link.dataset));
}

more.addEventListener("click", () => {
  showUpTo(shownCount + ROWS_AT_ONCE)[0].firstChild.focus({ preventScroll: true });
});

widen.addEventListener("click", () => {
  choose({ search: search.value });
  goToSearch();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goToSearch();
  }
});

// Paper has nothing to click, so open the warnings and show more rows while printing.
window.addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  const added = showUpTo(site.rowsInPrint);
  unprinted.textContent = `These are the first ${number(shownCount)} of ${number(matches.length)} rows.`;
  unprinted.hidden = more.hidden;
  const putBack = () => {
    for (const details of closed) details.open = false;
    for (const row of added) row.remove();
    shownCount -= added.length;
    more.hidden = shownCount === matches.length;
    unprinted.hidden = true;
  };
  window.addEventListener("afterprint", putBack, { once: true });
});

// Fill the table on this event, not at once, since it comes after a browser has restored the controls on "Back".
window.addEventListener("pageshow", refresh);
