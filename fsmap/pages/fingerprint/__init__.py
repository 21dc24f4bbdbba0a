"""Computes a page's fingerprint: the hashes by which a build tells an edit from a rebuild or a new theme.

The hashes are stored in users' sitemaps, so a change that alters any of them needs a new format. The first build after
an upgrade also needs the old hashes, to notice an edit. So each step takes the format's `version`.

docs/fingerprint.md gives the main rules, and `patterns.py` has the selectors and labels. Start reading at
`gather.py`, which collects what counts in a page, and then `hashes.py`. In this package:

- The content is what is left of a page without its theme, and the writing is the part of it that the author wrote.
- A box is an element that holds other elements, and a banner is the box around a heading above the content.
- A byline is the line under the title that dates the page, and a pager links to the previous and next pages.
- A target is where a link leads, in a form that does not depend on how the link is written.

The finer rules are:

- The `h1` and the banner around it count, wherever they are in the page.
- It matters which paragraph, list item or table cell a word is in. The style of quotation marks does not matter.
- Struck-out text, ticked boxes, inline drawings and a chart's JSON data count.
- Timings and memory addresses in R's output are ignored, as is the branch or commit in a link to source code.
- If scripts fill in a page that is otherwise empty, their URLs and text count. That misses an app that fills an
  unnamed `main` under a static menu.
- The prose hash, of the writing alone, covers the box that holds the paragraphs, with its links, images and media.
  Outside that box it covers only long paragraphs, code, decimal numbers and version numbers.

The formats differ as follows:

1. Selectors alone find and strip the content. The title counts up to its first separator, and so does the meta
   description.
2. An `h1` outside `main` counts, as do the parts that React streams. More pagers and sidebars are ignored, and so are
   the site's name in the title and a build hash in an image's name.
3. The banner, drawings and charts' data count. "Last modified" lines, tables of contents and related posts are ignored.
4. This is the current format. It has more sums over the links and the byline, by which a template change is recognised.
"""
