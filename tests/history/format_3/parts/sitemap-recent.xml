<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 3 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15T20:00:00+00:00</lastmod></url><!-- content=3fe2:19b88a8b691c2ecb:5cbc3e:72827fa89c0f:14801864 --><!-- from=sitemap-3325230e1f28.xml -->
</urlset>
