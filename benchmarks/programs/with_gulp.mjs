import gulp from "gulp";
import sitemap from "gulp-sitemap";

const [root, out, siteUrl] = process.argv.slice(2);

gulp.src(`${root}/**/*.html`).pipe(sitemap({ siteUrl, noindex: true })).pipe(gulp.dest(out));
