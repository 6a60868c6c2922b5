// Draws each <figure class="chart"> from the JSON inside it, in the page's own colours.
function drawCharts(root = document) {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(name).trim();
  const axis = { gridcolor: colour("--line"), linecolor: colour("--line"), zeroline: false, automargin: true };
  const template = {
    layout: {
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { color: colour("--ink"), family: style.fontFamily, size: 12 },
      hoverlabel: { bgcolor: colour("--card"), font: { color: colour("--ink") } },
      colorway: ["#d9541e", "#2f7fc1", "#2a9683", "#8a63c9", "#b8860b", "#8b9097"],
      margin: { l: 8, r: 8, t: 28, b: 8 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: colour("--soft"), activecolor: colour("--ink") },
      xaxis: axis,
      yaxis: axis,
    },
  };
  const config = {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
  };
  for (const figure of root.querySelectorAll("figure.chart")) {
    const { data, layout } = JSON.parse(figure.querySelector("script").textContent);
    Plotly.react(figure, data, { template, ...layout }, config);
  }
}

drawCharts();
document.addEventListener("replaced", ({ target }) => drawCharts(target));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawCharts());
