<template>
  <div class="poker-table">
    <div class="pt-felt"></div>
    <div v-for="(seat, index) in scene.seats" :key="index" class="pt-seat"
         :class="[index === scene.own ? 'pt-near' : 'pt-far', { 'pt-turn': seat.turn, 'pt-winner': seat.won > 0 }]">
      <div class="pt-plate">
        <div class="pt-name">{{ seat.name }}</div>
        <div class="pt-small">
          {{ seat.role }}<template v-if="seat.stack !== null">
            · stack <span class="pt-stack">{{ number(seat.stack) }}</span></template>
          <span v-if="seat.all_in" class="pt-all-in">all-in</span>
        </div>
      </div>
      <div class="pt-cards">
        <span v-for="(card, at) in seat.cards" :key="deal + card + at" class="pt-card" :class="look(card)"
              :aria-label="card ? null : 'face down'">{{ card }}</span>
        <span v-if="!seat.cards.length" class="pt-small">no card</span>
      </div>
      <div class="pt-status">
        <span v-if="seat.won" class="pt-won" :class="{ 'pt-lost': seat.won < 0 }">
          {{ seat.won > 0 ? "+" : "−" }}{{ number(Math.abs(seat.won)) }}
        </span>
        <span v-if="seat.bet" class="pt-bet">{{ number(seat.bet) }}</span>
        <span v-if="seat.holding || seat.said" :key="seat.said" class="pt-said">{{ seat.holding || seat.said }}</span>
      </div>
    </div>
    <div class="pt-middle">
      <div class="pt-street">{{ scene.street }}</div>
      <div v-if="scene.places" class="pt-cards pt-board">
        <span v-for="(card, at) in scene.board" :key="deal + card + at" class="pt-card" :class="look(card)">{{ card }}</span>
        <span v-for="at in scene.places - scene.board.length" :key="at" class="pt-place"></span>
      </div>
      <div class="pt-pot">
        {{ scene.result ? "Final pot" : "Pot" }} <strong>{{ number(scene.pot) }}</strong>
        <span class="pt-small">{{ scene.pot === 1 ? scene.unit.slice(0, -1) : scene.unit }}</span>
      </div>
    </div>
    <div class="pt-result" role="status">{{ scene.result }}</div>
  </div>
</template>

<script>
// `scene` is one of `poker_table.scenes`. A new `deal` has the cards dealt in afresh.
module.exports = {
  props: ["scene", "deal"],
  methods: {
    number: (amount) => amount.toLocaleString("en"),
    look: (card) => ({
      "pt-red": /[♥♦]/.test(card), "pt-back": !card, "pt-word": /[a-z]/.test(card), "pt-letter": card.length === 1,
    }),
  },
};
</script>

<style>
.poker-table {
  position: relative; display: grid; grid-template-rows: auto 1fr auto auto; gap: 0.5em; isolation: isolate;
  padding: 1.1em 1.6em 0.7em; color: #fff; font-variant-numeric: tabular-nums; line-height: 1.2;
}
.pt-felt {
  position: absolute; inset: 0; z-index: -1; border: 0.45em solid #4a3222; border-radius: 3.5em;
  background: radial-gradient(ellipse at center, #237a50, #14523a); box-shadow: inset 0 0 1.5em #0007;
}
.pt-seat, .pt-middle { display: grid; grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr); gap: 0.8em; align-items: center; }
.pt-far { grid-row: 1; }
.pt-middle { grid-row: 2; }
.pt-near { grid-row: 3; }
.pt-plate { justify-self: end; max-width: 100%; padding: 0.35em 0.7em; border: 2px solid transparent; border-radius: 0.6em; background: #0006; }
.pt-turn .pt-plate { border-color: #fff; }
.pt-winner .pt-plate { border-color: #ffd45e; box-shadow: 0 0 0.8em #ffd45e99; }
.pt-name { font-weight: 500; overflow-wrap: anywhere; }
.pt-small { font-size: 0.85em; color: #d8eadf; }
.pt-all-in { padding: 0 0.4em; border-radius: 0.3em; background: #c62828; color: #fff; white-space: nowrap; }
.pt-cards { display: flex; gap: 0.3em; min-height: 3.6em; align-items: center; }
.pt-card, .pt-place { display: grid; place-items: center; width: 2.3em; height: 2.9em; border-radius: 0.3em; font-size: 1.25em; }
.pt-card.pt-letter { font-size: 2em; width: 1.44em; height: 1.8em; border-radius: 0.19em; }
.pt-card { background: #fff; color: #16191d; font-weight: 500; letter-spacing: -0.04em; box-shadow: 0 1px 3px #0008; }
.pt-word { width: 2.7em; }
.pt-red { color: #c62828; }
.pt-back { border: 0.15em solid #fff; background: repeating-linear-gradient(45deg, #27508f 0 0.2em, #3b69b3 0.2em 0.4em); }
.pt-place { border: 1px dashed #fff4; }
.pt-status { display: flex; flex-wrap: wrap; align-items: center; gap: 0.3em 0.6em; }
.pt-said { padding: 0.2em 0.6em; border-radius: 0.8em; background: #fffe; color: #16191d; }
.pt-bet { white-space: nowrap; font-weight: 500; }
.pt-bet::before {
  content: ""; display: inline-block; width: 1.2em; height: 1.2em; margin-right: 0.3em; vertical-align: -0.25em;
  border: 0.2em dashed #fff; border-radius: 50%; background: #d1495b;
}
.pt-won { font-size: 1.3em; font-weight: 700; color: #ffd45e; }
.pt-lost { color: #ffc4bd; }
.pt-street { justify-self: end; color: #d8eadf; }
.pt-pot { grid-column: 2; }
.pt-board + .pt-pot { grid-column: 3; }
.pt-pot strong { font-size: 1.35em; }
.pt-pot .pt-small { display: inline-block; }
.pt-result { grid-row: 4; min-height: 1.5em; text-align: center; font-weight: 500; color: #ffd45e; overflow-wrap: anywhere; }
@media (max-width: 560px) {
  .poker-table { padding: 1em 0.9em 0.7em; }
  .pt-felt { border-radius: 1.6em; }
  .pt-seat { gap: 0.4em; font-size: 0.85em; }
  .pt-plate { padding: 0.3em 0.4em; }
  .pt-middle { display: flex; flex-wrap: wrap; place-content: center; gap: 0.2em 0.8em; }
  .pt-board { order: 1; flex-basis: 100%; justify-content: center; font-size: 0.85em; }
}
@media (prefers-reduced-motion: no-preference) {
  .pt-card, .pt-said { animation: pt-dealt 0.25s ease-out; }
}
@keyframes pt-dealt { from { opacity: 0; transform: translateY(-0.5em) scale(0.9); } }
</style>
