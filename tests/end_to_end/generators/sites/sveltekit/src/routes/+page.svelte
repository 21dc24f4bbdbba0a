<script>
  import { posts } from "$lib/posts";
</script>

{#each posts as post}<p><a href="/posts/{post.slug}">{post.slug}</a>: {post.text}</p>{/each}
