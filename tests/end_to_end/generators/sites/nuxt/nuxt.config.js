import { posts } from "./app/utils/posts";

export default defineNuxtConfig({
  compatibilityDate: "2025-07-15",
  telemetry: false,
  experimental: { payloadExtraction: false },
  modules: ["@nuxtjs/sitemap"],
  site: { url: "https://e.test" },
  sitemap: { urls: posts.map(({ slug, date }) => ({ loc: `/posts/${slug}`, lastmod: date })) },
  routeRules: { "/old": { redirect: "/about", prerender: true }, "/thanks": { sitemap: false } },
});
