<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 3 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:df9f898f80ade6eb:5cbc3e:d0dc923b1fca:52d67f95 -->
<url><loc>https://e.test/kale.xhtml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:04d0f13a91561bde:ce77dc:bd2c70d1f6cd:d0d4104b -->
<url><loc>https://e.test/list.pdf</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:7bd757fd8a99a13b -->
<url><loc>https://e.test/peas.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:03155ab3795122ff:5cbc3e:63256d8f474d:92b17ebc -->
<url><loc>https://e.test/guides/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:a37afe19300c4855:5cbc3e:a49ba9c06c32:31a8b745 -->
<url><loc>https://e.test/guides/soil.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=3fe2:cbe0f59e0b741bd0:5cbc3e:fb8c85c1dc07:02b81941 -->
</urlset>
