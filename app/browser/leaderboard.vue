<template>
  <section class="panel leaderboard" :data-round="board.round">
    <header>
      <h2>Leaderboard</h2>
      <button v-if="cut || all" class="link" @click="all = !all">
        {{ all ? "Fewer columns" : cut === 1 ? "1 more column" : `${cut} more columns` }}
      </button>
      <span v-else class="note">Click a row or a point to pick a player</span>
    </header>
    <div ref="scroll" class="scroll" @scroll.passive="scrolled = $event.target.scrollTop > 0">
      <table>
        <thead>
          <tr>
            <th v-for="column in columns" :key="column.at" :class="column.kind">{{ column.header }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, place) in rows" :key="place" tabindex="0"
              :class="{ picked: row.id === picked, extinct: row.extinct }"
              @click="choose({ picked: row.id })" @keydown.enter="choose({ picked: row.id })">
            <td v-for="column in columns" :key="column.at" :class="column.kind">
              <div v-if="column.kind === 'name'" :title="row.name">
                <i v-if="row.colour" class="mark-dot" :style="{ color: row.colour }"></i>{{ row.cells[column.at] }}
              </div>
              <template v-else>{{ row.cells[column.at] }}</template>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
    <p v-if="board.cautions.length" class="note caution">{{ board.cautions.join(" ") }}</p>
    <details v-if="board.notes.length" class="note">
      <summary>{{ board.note }}</summary>
      {{ board.notes.join(" ") }}
    </details>
    <p v-else class="note">{{ board.note }}</p>
  </section>
</template>

<script>
// Columns are left out until the rest fit, so that none is ever clipped: those that are not needed
// go first. Rows far below are left out until the table is scrolled, since they slow every step.
module.exports = {
  data: () => ({ cut: 0, all: false, scrolled: false }),
  computed: {
    board() {
      return Object.freeze(JSON.parse(this.json));
    },
    rows() {
      return this.scrolled ? this.board.rows : this.board.rows.slice(0, 50);
    },
    columns() {
      const all = this.board.columns.map((column, at) => ({ ...column, at }));
      const kept = all.sort((a, b) => b.needed - a.needed).slice(0, all.length - this.cut);
      return kept.sort((a, b) => a.at - b.at);
    },
    headers() {
      return this.board.columns.map((column) => column.header).join();
    },
  },
  watch: { headers: "refit", all: "refit", picked: "reveal", "board.round": "rewind" },
  mounted() {
    this.sizes = new ResizeObserver(this.refit);
    this.sizes.observe(this.$el);
  },
  updated() {
    this.fit();
  },
  beforeDestroy() {
    this.sizes.disconnect();
  },
  methods: {
    // A player who is picked elsewhere is brought into sight. The leader needs no help.
    async reveal() {
      const place = this.board.rows.findIndex((row) => row.id === this.picked), box = this.$refs.scroll;
      if (place < 1) return this.rewind(this.board.round);
      this.scrolled ||= place >= this.rows.length;
      await this.$nextTick();
      const { offsetTop: top, offsetHeight: height } = box.querySelector("tbody").rows[place];
      if (top < box.scrollTop + 2 * height || top + height > box.scrollTop + box.clientHeight)
        box.scrollTop = top - box.clientHeight / 2;
    },
    rewind(round) {
      if (!round) this.$refs.scroll.scrollTop = 0;
    },
    refit() {
      this.cut = 0;
      this.$nextTick(this.fit);
    },
    fit() {
      const box = this.$refs.scroll;
      if (box && !this.all && this.columns.length > 3 && box.scrollWidth > box.clientWidth) this.cut++;
    },
  },
};
</script>
