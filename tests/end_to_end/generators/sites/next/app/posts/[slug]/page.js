import { posts } from "../../../posts";

export const generateStaticParams = () => posts.map(({ slug }) => ({ slug }));

export default async function Post({ params }) {
  const { slug } = await params;
  return <article><h1>{slug}</h1><p>{posts.find((post) => post.slug === slug).text}</p></article>;
}
