<template>
  <section class="panel population">
    <header>
      <h2>Players</h2>
      <template v-if="!view.network">
        <select v-for="axis in ['x', 'y']" :key="axis" :aria-label="axis + ' axis'"
                :value="view[axis]" @change="choose({ [axis]: $event.target.value })">
          <option v-for="trait in view.traits" :key="trait.key" :value="trait.key">{{ trait.label }}</option>
        </select>
      </template>
      <button v-if="view.linked" @click="choose({ network: !view.network })">
        {{ view.network ? "Traits" : "Network" }}
      </button>
    </header>
    <img :src="view.image" alt="The players, coloured by profit">
    <p v-if="view.note" class="note">{{ view.note }}</p>
  </section>
</template>
