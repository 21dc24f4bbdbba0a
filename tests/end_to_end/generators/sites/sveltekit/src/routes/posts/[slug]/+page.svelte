<script>
  import { page } from "$app/state";
  import { posts } from "$lib/posts";

  const post = $derived(posts.find((each) => each.slug === page.params.slug));
</script>

<svelte:head><meta property="article:published_time" content={post.date} /></svelte:head>
<article><h1>{post.slug}</h1><p>{post.text}</p></article>
