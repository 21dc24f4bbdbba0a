"""Run as a script: Scrapy starts at a robots.txt, and prints the status and URL of each page that it is led to."""

import sys

from scrapy.crawler import CrawlerProcess
from scrapy.spiders import SitemapSpider

SETTINGS = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
    "REDIRECT_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "HTTPERROR_ALLOW_ALL": True,
    "ROBOTSTXT_OBEY": True,
    "LOG_LEVEL": "WARNING",
}


class Spider(SitemapSpider):
    name = "pages"
    allowed_domains = ("127.0.0.1",)

    def parse(self, response):
        print(response.status, response.url)


if __name__ == "__main__":
    process = CrawlerProcess(SETTINGS)
    process.crawl(Spider, sitemap_urls=sys.argv[1:])
    process.start()
