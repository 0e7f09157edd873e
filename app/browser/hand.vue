<template>
  <section class="panel hand" :data-round="round">
    <header v-if="hand.missing"><h2>A hand</h2></header>
    <p v-if="hand.missing" class="missing">{{ hand.missing }}</p>
    <template v-else>
      <header>
        <h2>Hand</h2>
        <input type="number" aria-label="Hand" min="1" :max="hand.hands" :value="hand.number"
               @change="choose({ number: Math.round(Number($event.target.value)) })">
        <span>against</span>
        <select aria-label="Opponent" :value="hand.opponent"
                @change="choose({ opponent: Number($event.target.value) })">
          <option v-for="other in hand.opponents" :key="other.place" :value="other.place">{{ other.name }}</option>
        </select>
      </header>
      <div class="felt">
        <div v-for="(seat, index) in hand.seats" :key="index" :class="{ own: seat.own }">
          <span class="who" :title="seat.name">{{ seat.name }}</span>
          <span class="note">{{ seat.role }}</span>
          <span v-for="(card, at) in seat.cards" :key="at" class="card" :class="colour(card)">{{ card }}</span>
        </div>
        <div v-if="board.length" class="board">
          <span v-for="(card, at) in board" :key="at" class="card" :class="colour(card)">{{ card }}</span>
        </div>
      </div>
      <p v-if="hand.session" class="note session">
        {{ hand.session }}.
        <template v-for="(seat, index) in hand.seats">
          <span v-if="seat.standing" :key="index"><br><span class="who">{{ seat.name }}</span> {{ seat.standing }}</span>
        </template>
      </p>
      <div class="scroll" ref="log">
        <table>
          <thead>
            <tr>
              <th>Action</th><th class="numeric">Pot</th><th class="numeric">Strength</th>
              <th class="numeric" title="The strength after any bluff. The rule then applies confidence.">Believed</th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="(decision, index) in hand.decisions.slice(0, step)" :key="index"
                :class="{ own: hand.seats[decision.seat].own }">
              <td><span class="who">{{ hand.seats[decision.seat].name }}</span> {{ decision.action }}</td>
              <td class="numeric">{{ decision.pot }}</td>
              <td class="numeric">{{ decision.strength }}</td>
              <td class="numeric">{{ decision.bluff ? "bluff: " : "" }}{{ decision.believed }}</td>
            </tr>
          </tbody>
        </table>
      </div>
      <p v-if="over" class="result">{{ hand.result }}</p>
      <p v-else class="note">Its chances were: {{ hand.decisions[step - 1].chances }}. Amounts are chips.</p>
      <footer>
        <button :disabled="step === 1" @click="step -= 1">Back</button>
        <button :disabled="over" @click="step += 1">Next action</button>
        <button @click="choose({ number: hand.number % hand.hands + 1 })">Next hand</button>
      </footer>
    </template>
  </section>
</template>

<script>
// Python sends the whole hand. `step` is how many of its decisions are uncovered.
module.exports = {
  data: () => ({ step: 1 }),
  computed: {
    over() {
      return this.step > this.hand.decisions.length;
    },
    board() {
      return this.over ? this.hand.board : this.hand.decisions[this.step - 1].board;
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
    colour: (card) => ({ ruddy: /[♥♦]/.test(card) }),
  },
};
</script>
