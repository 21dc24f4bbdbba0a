<template>
  <nav><NuxtLink to="/">Seeds</NuxtLink> <NuxtLink to="/about">About</NuxtLink></nav>
  <main><NuxtPage /></main>
</template>
