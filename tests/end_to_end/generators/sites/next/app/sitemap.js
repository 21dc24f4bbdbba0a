import { posts } from "../posts";

export const dynamic = "force-static";

export default function sitemap() {
  return [
    ...["", "/about"].map((path) => ({ url: `https://e.test${path}`, lastModified: new Date() })),
    ...posts.map(({ slug, date }) => ({ url: `https://e.test/posts/${slug}`, lastModified: date })),
  ];
}
