title: Seeds
url: https://e.test
baseurl: /seeds
theme: minima
timezone: UTC
plugins: [jekyll-redirect-from, jekyll-sitemap]
