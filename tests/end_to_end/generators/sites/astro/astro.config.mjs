import sitemap from "@astrojs/sitemap";
import { defineConfig } from "astro/config";

export default defineConfig({
  site: "https://e.test",
  redirects: { "/old": "/about/" },
  integrations: [sitemap({ filter: (url) => !url.includes("/thanks") })],
});
