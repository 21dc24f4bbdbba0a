import { createWriteStream, readdirSync, statSync } from "node:fs";
import { Readable } from "node:stream";
import { SitemapAndIndexStream, SitemapStream } from "sitemap";

const [root, out, hostname] = process.argv.slice(2);

function* pages(folder) {
  for (const entry of readdirSync(root + folder, { withFileTypes: true })) {
    const url = `${folder}/${entry.name}`;
    if (entry.isDirectory()) yield* pages(url);
    else if (url.endsWith(".html")) yield { url, lastmod: statSync(root + url).mtime };
  }
}

function getSitemapStream(number) {
  const part = new SitemapStream({ hostname });
  const name = `sitemap-${number}.xml`;
  return [`${hostname}/${name}`, part, part.pipe(createWriteStream(`${out}/${name}`))];
}

Readable.from(pages(""))
  .pipe(new SitemapAndIndexStream({ limit: 50000, getSitemapStream }))
  .pipe(createWriteStream(`${out}/sitemap.xml`));
