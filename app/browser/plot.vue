<template>
  <section class="panel" :class="plot.name">
    <header><h2 :title="plot.title">{{ plot.title }}</h2></header>
    <p v-if="plot.note" class="note">{{ plot.note }}</p>
    <img v-if="plot.image" :src="plot.image" :alt="plot.title">
  </section>
</template>
