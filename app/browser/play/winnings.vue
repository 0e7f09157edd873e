<template>
  <section class="sheet winnings" :data-hands="luck.hands">
    <div>
      <h2>Your winnings against {{ luck.opponent }}</h2>
      <p>
        <strong class="total">{{ signed(luck.total) }}</strong>
        {{ luck.unit }} in {{ luck.hands.toLocaleString("en") }} {{ luck.hands === 1 ? "hand" : "hands" }}
      </p>
      <p v-if="luck.mean_high !== undefined" class="interval">
        {{ signed(luck.mean, 2) }} a hand (95% interval {{ signed(luck.mean_low, 2) }} to {{ signed(luck.mean_high, 2) }})
      </p>
      <p class="verdict">{{ luck.verdict }}</p>
    </div>
    <figure>
      <svg viewBox="0 -1 1 2" preserveAspectRatio="none" role="img" aria-label="Your total, hand by hand">
        <polygon v-if="reach" class="band" :points="band"></polygon>
        <line class="zero" x1="0" x2="1" y1="0" y2="0"></line>
        <polyline class="course" :points="points(luck.course)"></polyline>
      </svg>
      <figcaption>Your total, hand by hand.{{ reach ? " Grey is the reach of luck." : "" }}</figcaption>
    </figure>
  </section>
</template>

<script>
module.exports = {
  computed: {
    reach() {
      return this.luck.mean_high === undefined ? 0 : (this.luck.mean_high - this.luck.mean) * this.luck.hands;
    },
    scale() {
      return 1.05 * Math.max(1, this.reach, ...this.luck.course.map(([, total]) => Math.abs(total)));
    },
    band() {
      const top = this.luck.course.map(([hand]) => [hand, this.reach * Math.sqrt(hand / this.luck.hands)]);
      return this.points([...top, ...top.map(([hand, total]) => [hand, -total]).reverse()]);
    },
  },
  methods: {
    points(course) {
      return course.map(([hand, total]) => [hand / Math.max(this.luck.hands, 10), -total / this.scale]).join(" ");
    },
    signed: (amount, digits = 0) =>
      amount.toLocaleString("en", {
        signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits || 1,
      }).replace("-", "−"),
  },
};
</script>
