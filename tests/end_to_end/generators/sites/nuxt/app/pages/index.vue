<template>
  <div><p v-for="post in posts"><NuxtLink :to="`/posts/${post.slug}`">{{ post.slug }}</NuxtLink>: {{ post.text }}</p></div>
</template>
