<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 4 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15T20:00:00+00:00</lastmod></url><!-- content=e307:6f0d60b5c5942162:5cbc3e:4ea03b1ec7b3:14801864.cae1.0000 --><!-- from=sitemap-3325230e1f28.xml -->
</urlset>
