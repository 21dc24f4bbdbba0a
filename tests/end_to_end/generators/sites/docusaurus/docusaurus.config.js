module.exports = {
  title: "Seeds",
  url: "https://e.test",
  baseUrl: "/seeds/",
  presets: [
    [
      "classic",
      {
        docs: false,
        blog: { showLastUpdateTime: true },
        sitemap: { lastmod: "date", ignorePatterns: ["/seeds/thanks"] },
      },
    ],
  ],
  plugins: [["client-redirects", { redirects: [{ from: "/old", to: "/about" }] }]],
  themeConfig: { navbar: { title: "Seeds", items: [{ to: "/blog", label: "Blog" }, { to: "/about", label: "About" }] } },
};
