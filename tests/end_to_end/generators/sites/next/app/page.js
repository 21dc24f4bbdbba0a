import Link from "next/link";
import { posts } from "../posts";

export default function Home() {
  return posts.map(({ slug, text }) => <p key={slug}><Link href={`/posts/${slug}`}>{slug}</Link>: {text}</p>);
}
