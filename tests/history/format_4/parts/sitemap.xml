<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 4 name=sitemap base=https://e.test/ content=yes -->
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>https://e.test/sitemap-3325230e1f28.xml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></sitemap><!-- digest=fa7fb046e42f1746 urls=6 -->
<sitemap><loc>https://e.test/sitemap-recent.xml</loc><lastmod>2020-09-16T23:46:40+00:00</lastmod></sitemap><!-- digest=bffc57f7674a1d32 urls=1 -->
</sitemapindex>
