<template>
  <section class="panel chart" :class="chart.name">
    <header>
      <h2 :title="chart.title">{{ chart.title }}</h2>
      <label v-for="menu in chart.menus" :key="menu.key" class="menu">
        <span v-if="menu.key === 'colour'">{{ menu.label }}</span>
        <select :aria-label="menu.label" :value="menu.value" @change="choose({ [menu.key]: $event.target.value })">
          <option v-for="[key, label] in menu.options" :key="key" :value="key">{{ label }}</option>
        </select>
      </label>
    </header>
    <div v-if="chart.legend" class="legend">
      <span v-for="(entry, number) in chart.legend" :key="number" :title="entry.label">
        <i :class="'mark-' + entry.mark" :style="{ color: entry.colour }"></i>
        <span class="label">{{ entry.label }}</span> {{ entry.value }}
      </span>
    </div>
    <div v-if="chart.scale" class="legend scale">
      <span class="label">{{ chart.scale.label }}</span>
      {{ chart.scale.low }}
      <i :style="{ background: `linear-gradient(to right, ${chart.scale.colours})` }"></i>
      {{ chart.scale.high }}
    </div>
    <div class="plot" @mouseleave="tip = null"><div ref="plot" role="img" :aria-label="'Chart: ' + chart.title"></div></div>
    <footer v-if="chart.axes && chart.axes.length">
      <label v-for="menu in chart.axes" :key="menu.key" class="menu">
        <span>{{ menu.label }}</span>
        <select :aria-label="menu.label" :value="menu.value" @change="choose({ [menu.key]: $event.target.value })">
          <option v-for="[key, label] in menu.options" :key="key" :value="key">{{ label }}</option>
        </select>
      </label>
    </footer>
    <p v-if="chart.note" class="note">{{ chart.note }}</p>
    <div v-if="tip" class="tip" role="tooltip" :style="tip.place">
      <div v-for="(line, number) in tip.lines" :key="number">{{ line }}</div>
    </div>
  </section>
</template>

<script>
// `json` is described in charts/parts.py. As one string it spares Vue from watching every point.
// Tips and legends are set by Vue and not by ECharts, so a user's name is never read as markup.
module.exports = {
  data: () => ({ tip: null }),
  computed: {
    chart() {
      return Object.freeze(JSON.parse(this.json));
    },
  },
  watch: {
    json: "redraw",
    "$vuetify.theme.dark": "redraw",
  },
  mounted() {
    requirejs([`${window.solara.cdn}/echarts@5.4.0/dist/echarts.min.js`], (echarts) => {
      const plot = this.$refs.plot;
      if (!plot) return;
      // A size is given, since the panel may have none yet.
      const drawing = (plot.drawing = echarts.init(plot, null, { width: 1, height: 1 }));
      const own = (event, key) => event.data?.[key] ?? this.chart.option.series[event.seriesIndex]?.[key];
      drawing.on("mousemove", (event) => this.point(own(event, "tip"), event.event.event));
      drawing.on("mouseout", () => (this.tip = null));
      drawing.on("click", (event) => own(event, "pick") && this.choose(own(event, "pick")));
      this.sizes = new ResizeObserver(this.draw);
      this.sizes.observe(plot.parentNode);
    });
  },
  beforeDestroy() {
    this.sizes?.disconnect();
    this.$refs.plot?.drawing?.dispose();
  },
  methods: {
    // Once a frame at most, so that a slow browser skips rounds and does not fall behind.
    redraw() {
      cancelAnimationFrame(this.frame);
      this.frame = requestAnimationFrame(this.draw);
    },
    draw() {
      const plot = this.$refs.plot;
      if (!plot?.drawing) return;
      const { clientWidth: width, clientHeight: height } = plot.parentNode;
      const style = getComputedStyle(plot), em = parseFloat(style.fontSize), colours = {};
      const resolved = (key, value) => {
        if (typeof value !== "string") return value;
        if (/olor$/.test(key) && value.startsWith("var("))
          return (colours[value] ??= style.getPropertyValue(value.slice(4, -1)).trim());
        const isLength = /^(left|right|top|bottom|nameGap|fontSize|symbolSize)$/.test(key);
        return isLength && value.endsWith("em") ? parseFloat(value) * em : value;
      };
      const { option } = JSON.parse(this.json, resolved);
      if (width !== plot.drawing.getWidth() || height !== plot.drawing.getHeight())
        plot.drawing.resize({ width, height });
      plot.drawing.setOption({ ...option, animation: false, textStyle: { fontFamily: style.fontFamily } }, true);
      plot.dataset.round = this.chart.round;
    },
    point(lines, { clientX: x = 0, clientY: y = 0 }) {
      const across = x < innerWidth - 300 ? { left: `${x + 14}px` } : { right: `${innerWidth - x + 14}px` };
      const up = y < innerHeight - 200 ? { top: `${y + 14}px` } : { bottom: `${innerHeight - y + 14}px` };
      this.tip = lines?.length ? { lines, place: { ...across, ...up } } : null;
    },
  },
};
</script>
