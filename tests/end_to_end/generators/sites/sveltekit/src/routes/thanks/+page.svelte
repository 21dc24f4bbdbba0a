<svelte:head><meta name="robots" content="noindex" /></svelte:head>
<p>Your order is on its way.</p>
