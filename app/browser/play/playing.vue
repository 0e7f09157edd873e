<template>
  <section class="playing" :data-turn="table.turn">
    <poker-table :scene="table.scene" :deal="table.number"></poker-table>
    <p class="so-far">
      <strong>Hand {{ table.number }}.</strong>
      <span v-for="(action, index) in table.actions" :key="index">
        <em v-if="index && action.street !== table.actions[index - 1].street">{{ action.street }}:</em>
        {{ action.seat === table.scene.own ? "You" : "It" }} {{ action.seat === table.scene.own ? own(action.said) : action.said }}.
      </span>
    </p>
    <div class="moves" :class="{ explained: table.scene.places < 5 }">
      <button v-if="over" class="deal" @click="click($event, 'deal')">Next hand <kbd>N</kbd></button>
      <template v-for="(key, move) in keys" v-else>
        <button v-if="table.moves[move]" :key="move" :class="move" @click="click($event, move)">
          {{ table.moves[move].label }} {{ move === "raise" ? Number(size).toLocaleString("en") : "" }} <kbd>{{ key }}</kbd>
          <small v-if="table.moves[move].effect">{{ table.moves[move].effect }}</small>
        </button>
        <span v-else :key="move" class="closed" aria-hidden="true">{{ move }}</span>
      </template>
    </div>
    <div v-if="sized" class="sizes">
      <button v-for="([label, to], index) in raise.sizes" :key="label" :class="{ chosen: to == size }"
              @click="size = to">{{ label }} <kbd>{{ index + 1 }}</kbd></button>
      <input type="range" aria-label="Size slider" :min="raise.least" :max="raise.most" :step="raise.step" v-model="size">
      <input type="number" aria-label="Size" :min="raise.least" :max="raise.most" :step="raise.step" v-model="size">
    </div>
    <div v-else-if="table.scene.places === 5" class="sizes"></div>
    <p v-if="table.belief" class="belief">Whom it takes you for: {{ table.belief }}.</p>
  </section>
</template>

<script>
module.exports = {
  data: () => ({ size: 0, keys: { fold: "F", call: "C", raise: "R" } }),
  computed: {
    over() {
      return !Object.keys(this.table.moves).length;
    },
    raise() {
      return this.table.moves.raise;
    },
    sized() {
      return this.raise && this.raise.least < this.raise.most;
    },
  },
  watch: {
    "table.turn": {
      immediate: true,
      handler() {
        this.size = this.raise ? this.raise.least : 0;
      },
    },
  },
  mounted() {
    window.addEventListener("keydown", this.press);
  },
  destroyed() {
    window.removeEventListener("keydown", this.press);
  },
  methods: {
    own: (said) => said.replace(/s\b/, ""),
    play(move) {
      const offered = move === "deal" ? this.over : this.table.moves[move];
      if (!offered) return;
      this.move({ turn: this.table.turn, move, size: this.size });
      this.$el.querySelector(".sizes :focus")?.blur(); // Or the keys for sizes would type in the box.
    },
    // The answer can come between the clicks of a double click, and put another move under the second.
    click(event, move) {
      if (event.detail < 2) this.play(move);
    },
    press(event) {
      const { key, target } = event;
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      if (!key || target.type === "text" || target.tagName === "SELECT") return;
      const confirms = key === "Enter" && target.matches(".sizes input, .sizes .chosen");
      const move = confirms ? "raise" : { f: "fold", c: "call", r: "raise", n: "deal" }[key.toLowerCase()];
      if (move) {
        event.preventDefault();
        this.play(move);
      } else if (this.sized && target.type !== "number" && this.raise.sizes[key - 1]) {
        this.size = this.raise.sizes[key - 1][1];
      }
    },
  },
};
</script>
