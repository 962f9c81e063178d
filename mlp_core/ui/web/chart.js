// A Plotly chart that is updated in place. st.plotly_chart builds a new one whenever the data
// changes, which flickers and forgets the reader's zoom.

const TOUCH = matchMedia("(pointer: coarse)").matches; // a finger scrolls the page, and does not zoom
const TOP_BAR = '[data-testid="stHeader"]';

function loadPlotly(url) {
  window.labPlotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: url });
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => { window.labPlotly = null; resolve(null); }; // the next chart tries again
    document.head.append(script);
  });
  return window.labPlotly;
}

// The server leaves Plotly with lines and dots alone. Other kinds of chart are set up when first drawn.
function setUpKinds(Plotly, traces) {
  const known = (Plotly.known ??= new Set(["scatter"]));
  while (Plotly.kinds?.length && traces.some(({ type = "scatter" }) => !known.has(type))) {
    const kind = Plotly.kinds.shift()();
    Plotly.register(kind);
    known.add(kind.name);
  }
}

function themed(layout, plot) {
  const style = getComputedStyle(plot);
  const axis = (given) => ({
    gridcolor: "rgba(138,143,163,.18)", zerolinecolor: "rgba(138,143,163,.45)", automargin: true,
    ...given, title: { standoff: 8, font: { size: 13 }, ...given.title },
  });
  return {
    font: { color: style.color, family: style.fontFamily, size: 13 },
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 56, r: 12, t: 14, b: 44 },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a8fa3", activecolor: style.color, orientation: "v" },
    hoverlabel: { namelength: -1 },
    dragmode: TOUCH ? false : "zoom",
    ...layout,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", font: { size: 12 }, ...layout.legend },
    xaxis: axis(layout.xaxis), yaxis: axis(layout.yaxis), width: plot.clientWidth,
  };
}

async function draw(plot) {
  const Plotly = await loadPlotly(plot.given.plotly);
  if (!Plotly || !plot.isConnected || !plot.clientWidth || plot.held) return;
  const { data, layout } = JSON.parse(plot.given.figure);
  const modeBarButtons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
  const config = { displayModeBar: TOUCH ? false : "hover", displaylogo: false, modeBarButtons, showTips: false };
  setUpKinds(Plotly, data);
  Plotly.react(plot, data, themed(layout, plot), config);
}

function mount(parent) {
  const plot = parent.appendChild(document.createElement("div"));
  plot.className = "lab-chart";
  const redraw = () => draw(plot);
  const release = () => { if (plot.held) { plot.held = false; setTimeout(redraw, 350); } };
  const resized = new ResizeObserver(() => plot.layout?.width !== plot.clientWidth && redraw());
  resized.observe(plot);
  plot.addEventListener("pointerdown", () => { plot.held = true; }, true); // do not break a drag
  const listeners = { pointerup: release, pointercancel: release, "lab-theme": redraw };
  for (const name in listeners) window.addEventListener(name, listeners[name], true);
  plot.unmount = () => {
    for (const name in listeners) window.removeEventListener(name, listeners[name], true);
    resized.disconnect();
    plot.remove();
    setTimeout(() => window.Plotly?.purge(plot), 2000); // a redraw may still be under way
  };
  return plot;
}

// Plotly's first chart takes several times as long as its second.
async function warmUp(url) {
  if (window.labPlotly) return;
  const Plotly = await loadPlotly(url);
  const traces = [{ y: [1, 2] }, { y: [2, 1], mode: "markers" }];
  Plotly?.newPlot(document.createElement("div"), traces, { yaxis: { type: "log" } }).then(Plotly.purge);
}

export default function ({ data, parentElement }) {
  if (data.now) return void warmUp(data.plotly);
  if (!data.figure) return void (document.onpointermove = document.onpointerdown = ({ target }) => target.closest(TOP_BAR) && warmUp(data.plotly));
  const plot = parentElement.querySelector(".lab-chart") ?? mount(parentElement);
  plot.style.height = `${data.height}px`;
  plot.dataset.chart = data.name;
  const changed = plot.given?.figure !== data.figure;
  plot.given = data;
  if (changed) draw(plot);
  return onLeaving(parentElement, plot.unmount);
}
