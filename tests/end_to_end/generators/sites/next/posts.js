export const posts = [
  { slug: "beans", date: "2021-03-04", text: "Sow in May." },
  { slug: "peas", date: "2022-05-06", text: "Sow in March." },
  { slug: "kale", text: "Not written yet.", draft: true },
].filter((post) => !post.draft);
