<template>
  <section class="panel hand" :data-round="round">
    <header v-if="hand.missing"><h2>Replay a hand</h2><span class="note">{{ hand.missing }}</span></header>
    <template v-else>
      <header>
        <h2>Replay hand</h2>
        <input type="number" aria-label="Hand" min="1" :max="hand.hands" :value="hand.number - hand.before" @change="ask">
        <span class="hand-count">of {{ hand.hands.toLocaleString("en") }} {{ hand.session_number ? `in session ${hand.session_number}` : "" }} against</span>
        <select aria-label="Opponent" :value="hand.opponent"
                @change="choose({ opponent: Number($event.target.value) })">
          <option v-for="other in hand.opponents" :key="other.place" :value="other.place">{{ other.name }}</option>
        </select>
        <span class="hand-buttons">
          <button :disabled="at === 0" @click="step = at - 1">Back</button>
          <button :disabled="at === last" @click="step = at + 1">Next action</button>
          <button :disabled="at === last" @click="step = last">Result</button>
          <button :disabled="!hand.previous" @click="choose({ number: hand.previous })">Previous hand</button>
          <button @click="choose({ number: hand.next })">Next hand</button>
        </span>
      </header>
      <div class="hand-body">
        <poker-table :scene="scene" :deal="[round, hand.opponent, hand.number].join()"></poker-table>
        <div class="hand-story">
          <p v-if="hand.session && !hand.session_number" class="note">{{ hand.session }}.</p>
          <template v-for="(mood, seat) in hand.moods">
            <p v-if="mood" :key="seat" class="hand-mood">{{ scene.seats[seat].name }}: {{ mood }}.</p>
          </template>
          <div class="hand-log" ref="log">
            <table>
              <thead>
                <tr>
                  <th v-if="scene.street"></th><th>Action</th><th class="numeric">Strength</th>
                  <th class="numeric" title="The strength after any bluff. The rule then applies confidence.">Believed</th>
                  <th class="hand-chances" title="Given what it believed">Its chances</th>
                  <th v-if="!hand.unsolved" class="hand-chances">{{ hand.solver }} would</th>
                </tr>
              </thead>
              <tbody>
                <tr v-for="(row, index) in rows" :key="index" :class="{ 'hand-own': row.seat === scene.own }">
                  <td v-if="scene.street" class="hand-street">{{ index && rows[index - 1].street === row.street ? "" : row.street }}</td>
                  <td class="hand-action"><strong>{{ scene.seats[row.seat].name }}</strong> {{ row.said }}</td>
                  <td class="numeric">{{ row.strength }}</td>
                  <td class="numeric"><span v-if="row.bluff" class="hand-bluff">bluff</span> {{ row.believed }}</td>
                  <td v-for="(chances, column) in hand.unsolved ? [row.chances] : [row.chances, row.solver]" :key="column">
                    {{ chances.replace(/ (?=\S+%)/g, "\xa0") }}
                  </td>
                </tr>
              </tbody>
            </table>
          </div>
          <p v-if="hand.unsolved" class="note">
            solver has no strategy for {{ hand.unsolved }} yet. To see what it would do, add it as a benchmark.
          </p>
        </div>
      </div>
    </template>
  </section>
</template>

<script>
// Python sends the whole hand. `step` is how many of its actions are uncovered.
module.exports = {
  data: () => ({ step: 1 }),
  computed: {
    last() {
      return this.hand.scenes.length - 1;
    },
    at() {
      return Math.min(this.step, this.last);
    },
    scene() {
      return this.hand.scenes[this.at];
    },
    rows() {
      const uncovered = this.hand.decisions.slice(0, this.at);
      return uncovered.map((decision, index) => ({ ...decision, ...this.hand.scenes[index + 1].action }));
    },
  },
  watch: {
    hand() {
      this.step = 1;
    },
    step() {
      this.$nextTick(() => this.$refs.log && this.$refs.log.scrollTo(0, this.$refs.log.scrollHeight));
    },
  },
  methods: {
    // The box only ever shows the number of the hand on the table, which Python chooses.
    ask({ target }) {
      const { before, hands, number } = this.hand;
      this.choose({ number: before + Math.min(Math.max(Math.round(Number(target.value)), 1), hands) });
      target.value = number - before;
    },
  },
};
</script>

<style>
.panel.hand header { flex-wrap: wrap; }
.panel.hand h2 { margin-right: 0; }
.panel.hand input { width: 5em; }
.panel.hand header select { flex: 0 1 auto; max-width: 100%; }
.hand-count, .hand-street, .hand-log th { white-space: nowrap; }
.hand-buttons { display: flex; flex-wrap: wrap; gap: 6px; margin-left: auto; }
.hand-body { display: flex; flex-wrap: wrap; gap: 8px 14px; padding: 4px 0; }
.hand-body > .poker-table { flex: 1 1 31em; }
.hand-story { flex: 2 1 42em; min-width: 0; }
.hand-mood { overflow-wrap: anywhere; }
.hand-log { max-height: 17em; line-height: 1.25; overflow: auto; }
.panel .hand-log td { padding-top: 2px; padding-bottom: 2px; vertical-align: top; }
.hand-action { overflow-wrap: anywhere; min-width: 9em; }
.hand-action strong { font-weight: 500; display: inline-block; }
.hand-chances { width: 22%; }
.hand-own { background: #e6a70026; }
.hand-bluff { padding: 0 0.4em; border-radius: 0.3em; background: #c62828; color: #fff; }
</style>
