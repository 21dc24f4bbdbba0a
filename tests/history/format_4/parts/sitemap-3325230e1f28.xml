<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 4 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:78f463ef0275b2df:5cbc3e:ec305114868c:52d67f95.cae1.0000 -->
<url><loc>https://e.test/kale.xhtml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:04d0f13a91561bde:ce77dc:82dd141f4492:d0d4104b.0000.0000 -->
<url><loc>https://e.test/list.pdf</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:7bd757fd8a99a13b -->
<url><loc>https://e.test/peas.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:40f7e0258d9da630:5cbc3e:65682564900b:92b17ebc.cae1.0000 -->
<url><loc>https://e.test/guides/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:987cc75b49fc16b6:5cbc3e:1d8d093f1173:31a8b745.15a6.0000 -->
<url><loc>https://e.test/guides/soil.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=e307:2167bae4ac69c7b3:5cbc3e:e6133276a3d3:02b81941.f9ab.0000 -->
</urlset>
