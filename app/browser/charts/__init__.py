"""The page's charts, as data for `chart.vue`, which draws them with ECharts."""
