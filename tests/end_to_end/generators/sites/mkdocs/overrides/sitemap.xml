{#- MkDocs' own has no way to date a page, or to leave one out. -#}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for file in pages if file.page.meta.sitemap is not false %}
<url><loc>{{ file.page.canonical_url }}</loc><lastmod>{{ file.page.meta.date or file.page.update_date }}</lastmod></url>
{% endfor %}
</urlset>
