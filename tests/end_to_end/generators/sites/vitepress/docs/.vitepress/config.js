export default {
  title: "Seeds",
  cleanUrls: true,
  srcExclude: ["posts/kale.md"],
  sitemap: {
    hostname: "https://e.test",
    transformItems: (items) => items.filter((item) => item.url !== "thanks"),
  },
  lastUpdated: true,
  themeConfig: { nav: [{ text: "About", link: "/about" }] },
};
