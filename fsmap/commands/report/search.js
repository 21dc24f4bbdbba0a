// Reads the report's rows, and finds those that match a query. page.js follows in the same script, and shows them.
"use strict";

const IN_BACKTICKS = /(?<!\S)`(.+?)`(?![^\s,.;)])/; // text.py has the same pattern.
const data = document.getElementById("data");
const site = JSON.parse(data.dataset.site);
const { isSample } = site;

// macOS may store "â" as two code points, where a keyboard types one.
const folded = (text) => text.normalize().toLowerCase();
const compare = (a, b) => (a > b) - (a < b);

// The rows

// Makes a row from the fields that sample.py writes. `note` is a listed page's date source, or why a file is left out.
function fileFrom([path, kind, note, moment = "", address = path], section) {
  const url = kind === "listed" ? site.base + address : "";
  const urlPath = url && `/${url.split("/").slice(3).join("/")}`;
  const date = moment.replace("T", " ");
  const minute = date.slice(0, "2024-01-08 09:30".length);
  const visible = [path, kind, urlPath || note.split(IN_BACKTICKS).join(""), minute];
  return { path, kind, section, note, url, urlPath, date, minute, text: folded(visible.join("\n")) };
}

const files = JSON.parse(data.textContent)
  .flatMap((group, section) => group.map((fields) => fileFrom(fields, String(section))))
  .sort((a, b) => compare(a.path, b.path));

const hasUrlForPath = (file) => file.path.includes("://"); // It is an extra URL, or a removed one.
const hasPageExtension = (path) => site.extensions.some((extension) => path.toLowerCase().endsWith(`.${extension}`));

// A folder that is left out has one row for all that it holds. So has a link to a folder, whose path has no slash.
const isLeftOutFolder = (file) => file.kind !== "listed" && !hasUrlForPath(file) && !hasPageExtension(file.path);
const leftOutFolders = files.filter(isLeftOutFolder);

// Paths and addresses. An address is a URL's path under the base, unescaped, with any query.

function unescaped(text) {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes.toLowerCase().replaceAll("%", "\\x"); // A row shows bytes that are not UTF-8 in this way.
    }
  });
}

// Returns the address in a URL, or null if the text is not a URL under the base.
function addressIn(text) {
  try {
    const url = new URL(text);
    const [whole, base] = [unescaped(url.origin + url.pathname), unescaped(site.base)];
    return `${whole}/`.startsWith(base) ? whole.slice(base.length) + unescaped(url.search) : null;
  } catch {
    return null;
  }
}

// Returns the part that "a", "a.html", "a/" and "a/index.html" have in common.
const stemOf = (address) => address.replace(/((^|\/)index)?(\.[sx]?html?)?\/?$/i, "");

// Returns the path with "/" between its steps, and without any "." or ".." that can be resolved.
function normalPath(text) {
  const steps = [];
  for (const step of text.replace(/^[a-z]:/, (drive) => drive.toUpperCase()).split(/[\\/]/)) {
    if (step === ".." && steps.length && steps.at(-1) !== "..") steps.pop();
    else if (step && step !== ".") steps.push(step);
  }
  const leadingSlashes = text.match(/^[\\/]{0,2}/)[0].length; // A network path on Windows has two.
  return "/".repeat(leadingSlashes) + steps.join("/");
}

function crc32(text) {
  let sum = -1;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

// Returns the paths in the site that a path on disk may stand for, if it leads through the root or a mount.
function sitePathsOf(path) {
  return [...`${path}/`.matchAll(/\//g)].flatMap(({ index }) => {
    const sum = crc32(`${path.slice(0, index)}/`);
    const folders = site.folderChecksums.filter(([checksum]) => checksum === sum);
    return folders.map(([, prefix]) => (prefix + path.slice(index + 1)).replace(/\/$/, ""));
  });
}

// Returns a function that finds a row by its key. A key that differs only in its Unicode form is the second choice.
function lookUp(rows, keyOf) {
  const keyed = rows.map((row) => [keyOf(row), row]);
  const map = new Map([...keyed.map(([key, row]) => [key?.normalize(), row]), ...keyed]);
  return (key) => map.get(key) ?? map.get(key.normalize());
}

const rowAtPath = lookUp(files.filter((file) => !hasUrlForPath(file)), (file) => file.path.replace(/\/$/, ""));
const rowAtAddress = lookUp(files.filter((file) => file.url || hasUrlForPath(file)), (file) => {
  const url = file.url || file.path;
  return unescaped(url.slice(site.base.length));
});

// The exact answer
//
// A query's readings are tried in the same order as in `fsmap explain`. Each gives one of these, or nothing:
//   { file }            the row of that very file
//   { file, isInside }  the row of the left-out folder that would hold it
//   { emptyFolder }     a folder with no index file
//   { isUnknown }       a file that may exist outside the sample, so no later reading can be trusted

const indexesIn = (folder) => site.indexNames.map((name) => (folder ? `${folder}/${name}` : name));

const isSingleFile = (answer) => answer?.file && !isLeftOutFolder(answer.file);

// A sample may lack the first index file, so only that one is tried there.
function answerForPath(path) {
  const file = [path, ...indexesIn(path).slice(0, isSample ? 1 : undefined)].map(rowAtPath).find(Boolean);
  if (file) return { file };
  const folder = leftOutFolders.find((row) => path.startsWith(row.path.replace(/\/?$/, "/")));
  if (folder) return { file: folder, isInside: true };
  if (isSample) return { isUnknown: true };
  if (!path || files.some((row) => row.path.startsWith(`${path}/`))) return { emptyFolder: `${path || "."}/` };
}

function answerForAddress(address) {
  const file = rowAtAddress(address);
  if (file?.url && !hasUrlForPath(file)) return { file };
  const stem = stemOf(address);
  const suffixes = site.extensions.filter((extension) => /^[sx]?html?$/.test(extension));
  const plain = suffixes.flatMap((suffix) => [`${stem}.${suffix}`, `${stem}.${suffix.toUpperCase()}`]);
  const isFolder = address === (stem && `${stem}/`);
  const paths = isFolder ? [...indexesIn(stem), ...plain] : [address, ...plain, ...indexesIn(stem)];
  const answers = address.includes("?") ? [] : paths.map(answerForPath).filter(Boolean);
  const first = answers.find((each) => !each.emptyFolder) ?? answers[0];
  if (file && !isSingleFile(first)) return { file };
  // A page or an extra URL outside the sample may have this address, unless it is plainly this file's.
  const isPlain = first?.isInside
    ? hasPageExtension(address) && !site.hasExtraUrls
    : first?.file?.path === paths[0] && isSingleFile(first);
  return isSample && !isPlain ? { isUnknown: true } : first;
}

// Returns the paths from the root and the addresses that a query may mean, the likeliest first.
function readingsOf(query) {
  if (/^https?:\/\//i.test(query)) return { paths: [], addresses: [addressIn(query)].filter((each) => each !== null) };
  const isFileUrl = /^file:\/\//i.test(query);
  const text = isFileUrl ? unescaped(query.replace(/^file:\/\/(\/(?=[a-z]:))?/i, "")) : query;
  const path = normalPath(text);
  const withBackslash = text.includes("\\") && rowAtPath(text) ? [text] : []; // A file's name may have one.
  const { origin, protocol } = new URL(site.base);
  const urls = [`${site.base}./${text.replace(/^\/+/, "")}`, origin + text, `${protocol}//${text}`];
  const addresses = text.includes("/") ? urls : urls.slice(0, 1);
  return {
    paths: [...withBackslash, ...sitePathsOf(path), path.replace(/^\/+/, "")],
    addresses: addresses.map(addressIn).filter((each) => each !== null),
  };
}

function answerFor({ paths, addresses }) {
  const first = [...paths.map(answerForPath), ...addresses.map(answerForAddress)].find(Boolean) ?? {};
  // Where no file is known, a row with that very URL is the answer: an extra URL's, or in a sample any page's.
  const file = addresses.map(rowAtAddress).find((row) => row && (hasUrlForPath(row) || first.isUnknown));
  return file && !isSingleFile(first) ? { file } : first;
}

// These are the URLs that the changes panel shows as removed, and whose file has no row in the table.
const removed = [...document.querySelectorAll('[data-change="removed"]')]
  .map(({ cells }) => fileFrom([cells[1].textContent, "removed", cells[2].textContent], ""))
  .filter((row) => {
    const { file, isInside } = answerFor(readingsOf(row.path));
    return !file || isInside;
  });

// Returns the row of the removed URL that a query means. A URL that only moved does not count, and in a sample nor
// does another form of a URL, because that page may be listed without a row to show it.
function removedRowFor({ paths, addresses }, query) {
  const key = isSample ? (address) => address : stemOf;
  const meant = [...paths, ...addresses].map(key);
  const isMeant = (address) => address !== null && meant.includes(key(address));
  const gone = removed.filter((row) => !row.note.startsWith("moved:"));
  return gone.find((row) => row.path === query) ?? gone.find((row) => isMeant(addressIn(row.path)));
}

// Returns the files whose path ends in the query, which names no file from the root. In a sample it returns none,
// because the query may name a file that is not in the sample.
function filesEndingIn(query) {
  if (isSample) return [];
  const ending = `/${query.replaceAll("\\", "/").normalize()}`;
  return files.filter((file) => !hasUrlForPath(file) && file.path.normalize().endsWith(ending));
}

const ruleAnswers = new Map(site.ruleAnswers);
const ruleAnswerFor = ({ addresses }) => addresses.map((address) => ruleAnswers.get(address)).find(Boolean);

// Near matches

// Returns a test of whether a row has every word of the query. A query that starts with a slash must instead be the
// start of the row's path, or of its URL's path.
function wordTest(query) {
  if (query.startsWith("/")) {
    return (file) => file.text.startsWith(query.slice(1)) || folded(file.urlPath).startsWith(query);
  }
  const words = query.split(/\s+/);
  return (file) => words.every((word) => file.text.includes(word));
}

const placeOf = (file) => (file.place ??= folded((hasUrlForPath(file) ? addressIn(file.path) : null) ?? file.path));

// Returns the rows that have the query's words, those under the folder that it names, and any page that it names
// with another URL form, letter case or root.
function nearMatches(query, { paths, addresses }, hasAnswer) {
  const whole = folded(unescaped(query.replace(/[?#].*/, "").replaceAll("\\", "/")));
  const basePath = folded(unescaped(new URL(site.base).pathname));
  const urlPath = whole.replace(/^https?:\/\/[^/]*\/?/, "/");
  const underBase = urlPath.startsWith(basePath) ? [urlPath.slice(basePath.length)] : [];
  const places = [...paths, ...addresses, ...underBase].map((place) => folded(place.split("?")[0]));
  const stems = new Set(places.map(stemOf));
  const starts = /[\\/]/.test(query) ? places.filter(Boolean).map((place) => place.replace(/\/?$/, "/")) : [];
  // An absolute path from another machine ends in the file's path from the root.
  const steps = /^(\/|\w:\/)/.test(whole) && !hasAnswer ? whole.split("/") : [];
  const tail = steps.map((_, at) => steps.slice(at).join("/")).find((each) => each && rowAtPath(each));
  const hasWords = wordTest(folded(query));
  return [...files, ...(query ? removed : [])].filter((file) => {
    if (hasWords(file)) return true;
    const place = placeOf(file);
    file.stem ??= stemOf(place);
    return stems.has(file.stem) || place === tail || starts.some((start) => place.startsWith(start));
  });
}
