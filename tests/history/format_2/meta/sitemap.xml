<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 2 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/beans.html</loc><lastmod>2020-09-15</lastmod></url><!-- content=e68e:e6001947140b1ab1:5cbc3e:72827fa89c0f -->
<url><loc>https://e.test/</loc><lastmod>2020-09-13</lastmod></url><!-- content=e68e:6ed652851c48e2c7:5cbc3e:d0dc923b1fca -->
<url><loc>https://e.test/kale.xhtml</loc><lastmod>2020-09-13</lastmod></url><!-- content=e68e:be1f4b2c21fb0952:ce77dc:bd2c70d1f6cd -->
<url><loc>https://e.test/list.pdf</loc><lastmod>2020-09-13</lastmod></url><!-- content=e68e:7bd757fd8a99a13b -->
<url><loc>https://e.test/peas.html</loc><lastmod>2019-03-04</lastmod></url><!-- content=e68e:455e4cf5cccf896f:5cbc3e:63256d8f474d -->
<url><loc>https://e.test/guides/</loc><lastmod>2020-09-13</lastmod></url><!-- content=e68e:4c50915f9031688c:5cbc3e:a49ba9c06c32 -->
<url><loc>https://e.test/guides/soil.html</loc><lastmod>2020-09-13</lastmod></url><!-- content=e68e:b228b6e56b10edf0:5cbc3e:2b6ff754e21e -->
</urlset>
