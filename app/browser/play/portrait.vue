<template>
  <div class="portrait" :data-hands="portrait.hands">
    <template v-if="portrait.traits">
      <section class="sheet fitted">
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
              <span class="note place">{{ trait.place }}</span>
            </div>
            <div class="scale">
              <i v-for="(dot, index) in trait.dots" :key="index" class="peer" :style="at(dot, ends(trait))"></i>
              <i class="range" :style="span(trait, ends(trait))"></i>
              <i class="you" :style="at(trait.value, ends(trait))"></i>
              <i class="best" :style="at(0, ends(trait))"></i>
            </div>
          </div>
          <p class="note">
            <i class="you"></i> you, with a 95% interval, under the rule {{ portrait.rule }}.
            <i class="best"></i> 0, which is how {{ portrait.small ? "the equilibrium" : "solver" }} plays.
            <template v-if="portrait.peers"><i class="peer"></i> the population's {{ portrait.peers.toLocaleString("en") }} players.</template>
          </p>
          <p v-if="portrait.caution" class="caution">{{ portrait.caution }}</p>
        </template>
      </section>
      <section class="sheet frequencies">
        <h2>How often you…</h2>
        <p v-if="!portrait.situations.length" class="note">Your choices appear here, beside those of {{ benchmark }}.</p>
        <template v-else>
          <div class="rows">
            <table>
              <thead>
                <tr><th>{{ portrait.small ? "Your card: the betting" : "" }}</th><th>Times</th><th></th><th>You</th><th></th><th>{{ portrait.small ? "Equilibrium" : "solver" }}</th></tr>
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
            <i class="you"></i> you, with a 95% interval. <i class="best"></i> {{ benchmark }}. {{ portrait.note }}
          </p>
        </template>
      </section>
    </template>
  </div>
</template>

<script>
const share = (value, [low, high]) => `${(100 * (value - low)) / (high - low || 1)}%`;

module.exports = {
  computed: {
    benchmark() {
      return this.portrait.small ? "the equilibrium" : "solver, holding your cards";
    },
  },
  methods: {
    fixed: (value) => value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−"),
    percent: (value) => `${Math.round(100 * value)}%`,
    ends: ({ low, high, dots }) => [Math.min(0, low, ...dots), Math.max(0, high, ...dots)],
    at: (value, ends) => ({ left: share(value, ends) }),
    span: ({ low, high }, ends) => ({ left: share(low, ends), width: share(ends[0] + high - low, ends) }),
  },
};
</script>
