<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15T20:00:00+00:00</lastmod></url>
<url><loc>https://e.test/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
<url><loc>https://e.test/kale.xhtml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
<url><loc>https://e.test/list.pdf</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
<url><loc>https://e.test/peas.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
<url><loc>https://e.test/guides/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
<url><loc>https://e.test/guides/soil.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>
</urlset>
