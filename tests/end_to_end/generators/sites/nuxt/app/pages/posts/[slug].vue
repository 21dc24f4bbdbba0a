<script setup>
const post = posts.find((each) => each.slug === useRoute().params.slug);
</script>

<template><article><h1>{{ post.slug }}</h1><p>{{ post.text }}</p></article></template>
