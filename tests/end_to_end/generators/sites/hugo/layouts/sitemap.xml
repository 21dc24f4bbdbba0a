{{/* Hugo's own way to leave a page out differs between its versions. */ -}}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{{ range where .Data.Pages "Params.private" "ne" true }}<url><loc>{{ .Permalink }}</loc>
{{ if not .Lastmod.IsZero }}<lastmod>{{ .Lastmod.Format "2006-01-02T15:04:05-07:00" | safeHTML }}</lastmod>{{ end }}</url>
{{ end }}</urlset>
