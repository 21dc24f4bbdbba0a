<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15T20:00:00+00:00</lastmod></url><!-- content=b76f:021de005ff046f49 -->
<url><loc>https://e.test/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:430446d43619b6d7 -->
<url><loc>https://e.test/kale.xhtml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:143e1cc629549be2 -->
<url><loc>https://e.test/list.pdf</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:7bd757fd8a99a13b -->
<url><loc>https://e.test/peas.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:c23c03c520e85d61 -->
<url><loc>https://e.test/guides/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:b5c1a7e1b2b95898 -->
<url><loc>https://e.test/guides/soil.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:0badac1a123e73f4 -->
</urlset>
