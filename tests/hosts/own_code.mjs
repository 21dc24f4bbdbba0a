// Answers requests with a host's own code from npm. It reads {host, sites: [{root, files, rules, paths}]} from stdin,
// and prints for each site and path a [status, location, file]. The part that finds files is ours where the package has none.
import fs from "node:fs";
import http from "node:http";
import Module, { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const ORIGIN = "https://e.test";
const decoded = (path) => decodeURIComponent(path).slice(1);
const firstOf = (files, ...names) => names.find((name) => files.includes(name));
const served = (file) => (file ? [200, "", file] : [404, "", null]);

// Wrangler's parser of _redirects is in Miniflare's bundle, which does not export it.
function cloudflareParser() {
  const path = require.resolve("miniflare");
  const bundle = new Module(path);
  bundle.filename = path;
  bundle.paths = require.resolve.paths("miniflare");
  bundle._compile(`${fs.readFileSync(path, "utf8")};module.exports = parseRedirects;`, path);
  return bundle.exports;
}

const HOSTS = {
  async netlify({ files, rules }) {
    const matcher = await require("netlify-redirector").parsePlain(rules, {});
    const find = (path) => {
      const stem = decoded(path).replace(/\/$/, "");
      return firstOf(files, decoded(path), `${stem}.html`, `${stem}/index.html`.replace(/^\//, ""));
    };
    return (path) => {
      const none = () => "";
      const rule = matcher.match({ scheme: "https", host: "e.test", path, query: "", getHeader: none, getCookie: none });
      if (!rule || (!rule.force && find(path))) return served(find(path));
      if (rule.status === 200) return served(find(new URL(rule.to, ORIGIN).pathname));
      return [rule.status, rule.status < 400 ? rule.to : "", null];
    };
  },

  async cloudflare({ files, rules }) {
    const { generateHandler } = await import("@cloudflare/pages-shared/dist/asset-server/handler.js");
    const { createMetadataObject } = await import("@cloudflare/pages-shared/dist/metadata-generator/createMetadataObject.js");
    HOSTS.parse ??= cloudflareParser();
    const metadata = createMetadataObject({ redirects: HOSTS.parse(rules) });
    return async (path) => {
      const response = await generateHandler({
        request: new Request(ORIGIN + path),
        metadata,
        logError: () => {},
        findAssetEntryForPath: async (name) => firstOf([...files, "404.html"], name.slice(1)) ?? null,
        getAssetKey: (entry) => entry,
        negotiateContent: () => ({ encoding: null }),
        fetchAsset: async (key) => ({ body: key, contentType: "text/plain" }),
      });
      return [response.status, response.headers.get("location") ?? "", response.ok ? await response.text() : null];
    };
  },

  async vercel({ files, rules }) {
    const config = JSON.parse(rules);
    const { routes, error } = require("@vercel/routing-utils").getTransformedRoutes(config);
    const ownRoutes = config.routes.map((route) => `^${route.src ?? route.source}$`); // which ignore letter case
    if (error) throw new Error(`${error.message} in ${rules}`);
    const find = (path) => {
      const [whole, stem] = [decoded(path), decoded(path).replace(/\/$/, "")];
      const own = config.cleanUrls ? [...(whole.endsWith(".html") ? [] : [whole]), `${stem}.html`] : [whole];
      const index = `${stem}/index.html`.replace(/^\//, "");
      return firstOf(files, ...(whole.endsWith("/") ? [index, ...own] : [...own, index]));
    };
    return (path) => {
      let [isPastFiles, isDone] = [false, false];
      for (const route of routes ?? []) {
        if (route.handle) {
          if (find(path)) break;
          [isPastFiles, isDone] = [true, false];
          continue;
        }
        const match = !isDone && path.match(new RegExp(route.src, ownRoutes.includes(route.src) ? "i" : ""));
        if (!match) continue;
        const filled = (text) => text.replace(/\$(\d)/g, (_, number) => match[number] ?? "");
        if (route.status) return [route.status, filled(route.headers?.Location ?? "").replace(/^\/\/$/, "/"), null];
        if (route.dest) path = new URL(filled(route.dest), ORIGIN).pathname;
        isDone = !route.continue && !(isPastFiles && !find(path));
      }
      return served(find(path));
    };
  },

  async firebase({ root, rules }) {
    const config = { ...JSON.parse(rules).hosting, public: "." };
    const app = require("superstatic").default({ config, cwd: root, fallthrough: false });
    const server = http.createServer((request, response) => app(request, response, () => response.writeHead(404).end()));
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening).unref());
    return async (path) => {
      const asked = path.replaceAll("%2B", "+"); // The emulator finds no file by the encoded form, even with no rules.
      const response = await fetch(`http://127.0.0.1:${server.address().port}${asked}`, { redirect: "manual" });
      const body = await response.text();
      return [response.status, response.headers.get("location") ?? "", response.ok ? body : null];
    };
  },

  async azure({ files, rules }) {
    const routes = await import("./node_modules/@azure/static-web-apps-cli/dist/msha/routes-engine/rules/routes.js");
    const find = (path) => {
      const stem = decoded(path).replace(/\/$/, "");
      return firstOf(files, decoded(path), `${stem}.html`, `${stem}/index.html`.replace(/^\//, ""));
    };
    return (path) => {
      const rule = routes.tryGetMatchingRoute({ url: path, method: "GET", headers: { host: "e.test" } }, JSON.parse(rules));
      if (rule?.redirect) return [rule.statusCode ?? 302, rule.redirect.replace("http://e.test", ""), null];
      return rule?.statusCode ? [rule.statusCode, "", null] : served(find(rule?.rewrite ?? path));
    };
  },
};

const { host, sites } = JSON.parse(fs.readFileSync(0, "utf8"));
const answers = [];
for (const site of sites) {
  const answer = await HOSTS[host](site);
  answers.push([]);
  for (const path of site.paths) answers.at(-1).push(await answer(path));
}
process.stdout.write(JSON.stringify(answers), () => process.exit());
