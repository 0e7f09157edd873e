<template>
  <div class="portrait" :data-hands="portrait.hands">
    <template v-if="portrait.traits">
      <section class="sheet bluffing">
        <h2>Your bluffing</h2>
        <template v-if="bluffs">
          <p class="bluffs">
            <i class="you"></i> You bluffed in {{ bluffs.times }} of {{ bluffs.count }} {{ bluffs.count === 1 ? "chance" : "chances" }}:
            <strong>{{ percent(bluffs.share) }}</strong> (95% interval {{ percent(bluffs.low) }} to {{ percent(bluffs.high) }}).
            <template v-if="bluffs.solver !== null">
              <br><i class="best"></i> In your place, {{ benchmark }} bluffs <strong>{{ percent(bluffs.solver) }}</strong> of the time.
            </template>
          </p>
          <div class="scale">
            <i class="range" :style="span(bluffs, [0, 1])"></i>
            <i class="you" :style="at(bluffs.share, [0, 1])"></i>
            <i v-if="bluffs.solver !== null" class="best" :style="at(bluffs.solver, [0, 1])"></i>
          </div>
        </template>
        <p v-else-if="portrait.decisions" class="bluffs">You have had no chance to bluff yet.</p>
        <p v-if="portrait.small" class="note">
          A bluff is a bet with a weak card, such as {{ portrait.lowest }}, in the hope that the other folds.
          The equilibrium is optimal play: nobody can beat it in the long run, even knowing how it plays.
        </p>
        <p v-else class="note">A bluff is a bet with a hand that is worse than most, when nobody has bet, in the hope that the other folds.</p>
      </section>
      <section v-if="portrait.small && portrait.decisions" class="sheet mistakes">
        <h2>What your mistakes cost</h2>
        <div v-if="portrait.mistakes.length" class="rows">
          <table>
            <thead><tr><th></th><th>Times</th><th>Chips each</th><th>In all</th></tr></thead>
            <tbody v-for="({ label, word, times, cost }, index) in portrait.mistakes" :key="label + word">
              <tr>
                <td><strong v-if="!index">Your worst: </strong>{{ label }} <strong>You {{ word }}.</strong></td>
                <td class="numeric">{{ times }}</td>
                <td class="numeric">{{ chips(cost) }}</td>
                <td class="numeric">{{ chips(times * cost) }}</td>
              </tr>
            </tbody>
          </table>
        </div>
        <p class="note">
          {{ portrait.mistakes.length ? "This is what each move loses on average against the equilibrium. Your other moves" : "Against the equilibrium, your moves so far" }}
          lose nothing, but making one too often lets a watchful opponent profit.
          <template v-if="portrait.unpriced">Left out are moves where the equilibrium would never have put you: {{ portrait.unpriced }}.</template>
        </p>
      </section>
      <section v-if="portrait.decisions" class="sheet fitted">
        <header>
          <h2>Your traits</h2>
          <button v-if="portrait.traits.length" @click="enter()">Enter the tournament</button>
        </header>
        <p v-if="portrait.refusal" class="refusal" role="alert">{{ portrait.refusal }}</p>
        <template v-if="!portrait.traits.length">
          <p class="too-few">
            Too few hands to tell. Your confidence, risk appetite and bluffing appear after
            {{ portrait.needed }} decisions, and you have made {{ portrait.decisions }}.
          </p>
          <progress :max="portrait.needed" :value="portrait.decisions"></progress>
        </template>
        <template v-else>
          <div v-for="trait in portrait.traits" :key="trait.label" class="trait">
            <div>
              <strong>{{ trait.label }}</strong>
              <span class="numbers">{{ fixed(trait.value) }} ({{ fixed(trait.low) }} to {{ fixed(trait.high) }})</span>
              <span class="note meaning">{{ trait.meaning }}</span>
              <span class="note place">{{ trait.place }}</span>
            </div>
            <div class="scale">
              <i v-for="(dot, index) in trait.dots" :key="index" class="peer" :style="at(dot, ends(trait))"></i>
              <i class="range" :style="span(trait, ends(trait))"></i>
              <i class="you" :style="at(trait.value, ends(trait))"></i>
              <i class="best" :style="at(0, ends(trait))"></i>
            </div>
            <div class="ticks note">
              <span>{{ fixed(ends(trait)[0]) }}</span><span>0: {{ portrait.small ? "optimal play" : "solver" }}</span><span>{{ fixed(ends(trait)[1]) }}</span>
            </div>
          </div>
          <p class="note">
            <i class="you"></i> you, with a 95% interval, under the rule {{ portrait.rule }}.
            <i class="best"></i> {{ benchmark }}. Below 0, each trait is the reverse.
            <template v-if="portrait.peers"><i class="peer"></i> the population's {{ portrait.peers.toLocaleString("en") }} players.</template>
          </p>
          <p v-if="portrait.caution" class="caution">{{ portrait.caution }}</p>
        </template>
      </section>
      <section v-if="portrait.decisions" class="sheet frequencies">
        <h2>How often you…</h2>
        <div class="rows">
          <table>
            <thead>
              <tr><th></th><th>Times</th><th></th><th>You</th><th class="drawn"></th><th>{{ portrait.small ? "Equilibrium" : "solver" }}</th></tr>
            </thead>
            <tbody v-for="situation in portrait.situations" :key="situation.label">
              <tr v-for="(action, index) in situation.actions" :key="action.word">
                <td>{{ index ? "" : situation.label }}</td>
                <td class="numeric">{{ index ? "" : situation.count }}</td>
                <td>{{ action.word }}</td>
                <td class="numeric">{{ percent(action.share) }} <span class="note">({{ Math.round(100 * action.low) }}–{{ Math.round(100 * action.high) }})</span></td>
                <td class="drawn">
                  <div class="scale">
                    <i class="range" :style="span(action, [0, 1])"></i>
                    <i class="you" :style="at(action.share, [0, 1])"></i>
                    <i v-if="action.solver !== null" class="best" :style="at(action.solver, [0, 1])"></i>
                  </div>
                </td>
                <td class="numeric">{{ action.solver === null ? "–" : percent(action.solver) }}</td>
              </tr>
            </tbody>
          </table>
        </div>
        <p class="note">
          <i class="you"></i> you, with a 95% interval. <i class="best"></i> {{ benchmark }}, in your place. {{ portrait.note }}
        </p>
      </section>
    </template>
  </div>
</template>

<script>
const share = (value, [low, high]) => `${(100 * (value - low)) / (high - low || 1)}%`;

module.exports = {
  computed: {
    benchmark() {
      return this.portrait.small ? "the equilibrium" : "solver";
    },
    bluffs() {
      return this.portrait.bluffs;
    },
  },
  methods: {
    fixed: (value) => value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−"),
    percent: (value) => `${Math.round(100 * value)}%`,
    chips: (value) => value.toLocaleString("en", value < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 }),
    // 0 is in the middle, and the ends are round, so that a small trait looks small.
    ends({ low, high, dots }) {
      const end = Math.ceil(2 * Math.max(0.5, ...[low, high, ...dots].map(Math.abs))) / 2;
      return [-end, end];
    },
    at: (value, ends) => ({ left: share(value, ends) }),
    span: ({ low, high }, ends) => ({ left: share(low, ends), width: share(ends[0] + high - low, ends) }),
  },
};
</script>
