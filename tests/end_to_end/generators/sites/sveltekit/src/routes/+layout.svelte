<script>
  const { children } = $props();
</script>

<nav><a href="/">Seeds</a> <a href="/about">About</a></nav>
<main>{@render children()}</main>
