<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15T20:00:00+00:00</lastmod></url><!-- content=b76f:021de005ff046f49 --><!-- from=sitemap-3325230e1f28.xml -->
</urlset>
