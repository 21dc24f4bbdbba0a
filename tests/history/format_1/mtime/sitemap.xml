<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ -->
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>https://e.test/sitemap-3325230e1f28.xml</loc><lastmod>2020-09-16T23:46:40+00:00</lastmod></sitemap><!-- digest=26ff7c0670364f27 urls=7 -->
</sitemapindex>
