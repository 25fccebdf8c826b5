// Links the charts: all show the same days, and one crosshair reads the same day in each.

const data = JSON.parse(document.getElementById("chart-data").textContent);
const dayInput = document.querySelector("#day input");
const charts = new Map(); // by their elements. Each is made when it first comes near the screen
let days, limits, view, currentDay;

const column = (place) => unpackNumbers(data.columns[place]);
const toDay = (text) => Date.parse(text) / DAY;
const toText = (day) => new Date(day * DAY).toISOString().slice(0, 10);
const style = (options) => new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options }).format;
const STYLES = {
  money: style({ minimumFractionDigits: 2, maximumFractionDigits: 2 }),
  rough: style({ maximumSignificantDigits: 4 }),
  price: style({ maximumSignificantDigits: 7 }),
  index: style({ minimumFractionDigits: 1, maximumFractionDigits: 1 }),
  share: style({ style: "percent", minimumFractionDigits: 1 }),
  number: style({ maximumFractionDigits: 2 }),
  tick: style({ maximumSignificantDigits: 5 }),
  largeTick: style({ notation: "compact", maximumSignificantDigits: 4 }),
  shareTick: style({ style: "percent", maximumFractionDigits: 2 }),
};

function write(value, unit) {
  if (!Number.isFinite(value)) return "n/a";
  if (Math.abs(value) >= 1e12) return value.toExponential(3);
  return (unit === "rough" ? "≈" : "") + STYLES[unit](value);
}

function writeTick(value, unit) {
  if (unit === "share") return STYLES.shareTick(value);
  if (value >= 1e15 || (value > 0 && value < 1e-4)) return value.toExponential(0);
  return value >= 1e6 ? STYLES.largeTick(value) : STYLES.tick(value);
}

class Chart {
  constructor(element) {
    this.element = element;
    this.description = data.charts[element.dataset.chart];
    this.legend = [...element.querySelectorAll(".legend button")];
    for (const button of this.legend) {
      button.onclick = () => {
        button.ariaPressed = button.ariaPressed === "false";
        this.draw();
      };
    }
    this.ready = this.unpack().then(() => this.build());
  }

  async unpack() {
    const unpacked = this.description.series.map(async (series) => {
      const [dates, values, ...edges] = await Promise.all([series.dates, series.values, ...series.edges].map(column));
      return { ...series, dates, values, edges };
    });
    this.series = await Promise.all(unpacked);
  }

  async build() {
    const box = this.element.querySelector(".plot");
    this.plotView?.remove();
    box.replaceChildren();
    this.plot = emptyPlot(this.description, limits, (value) => writeTick(value, this.description.unit));
    for (const series of this.series.toReversed()) {
      const source = new Bokeh.ColumnDataSource({ data: columnsOf(series, view, this.description.floor) });
      series.renderer = addGlyph(this.plot, series, source);
    }
    this.crosshair = new Bokeh.Span({ dimension: "height", level: "overlay", line_color: colourOf("muted") });
    this.plot.add_layout(this.crosshair);
    this.draw();
    this.plotView = await Bokeh.Plotting.show(this.plot, box);
    this.plotView.canvas_view.events_el.style.touchAction = "pan-y"; // Bokeh would keep a finger from scrolling
    const range = this.plot.x_range;
    range.change.connect(() => this.isDrawing || showDays(range.start / DAY, range.end / DAY));
    box.onpointermove = box.onpointerdown = (event) => {
      const time = this.plotView.frame.x_scale.invert(event.clientX - box.getBoundingClientRect().left);
      dayInput.blur();
      readDay(Math.round(time / DAY));
    };
  }

  /** Gives Bokeh the days in view, and fits the y axis to the lines that are shown. */
  draw() {
    if (!this.plot) return;
    const { floor } = this.description;
    const hidden = this.legend.filter((button) => button.ariaPressed === "false").map((button) => button.value);
    const heights = this.series.flatMap((series) => {
      const columns = columnsOf(series, view, floor);
      series.renderer.data_source.data = columns;
      series.renderer.visible = !hidden.includes(series.label);
      return series.renderer.visible ? [columns.y ?? [], columns.low ?? []].flat() : [];
    });
    this.isDrawing = true;
    this.plot.x_range.setv({ start: view.start * DAY, end: view.end * DAY });
    fitHeights(this.plot, heights, Boolean(floor));
    this.isDrawing = false;
    this.read();
  }

  /** Writes the values of the current day into the legend. Some charts have only a few hundred days. */
  read() {
    if (!this.plot) return;
    const { dates } = this.series[0];
    const day = dates[Math.max(rowAt(dates, currentDay), 0)];
    this.crosshair.location = currentDay * DAY;
    this.element.querySelector("time").textContent = toText(day);
    for (const button of this.legend) {
      const { kind, dates, values, edges, unit } = this.series.find((series) => series.label === button.value);
      const row = rowAt(dates, day);
      const texts = kind === "band" ? edges.map((edge) => write(edge[row], "rough")) : [write(values[row], unit)];
      const isOneOfMany = dates[row - 1] === day; // as a joint run's trades are
      button.querySelector("output").textContent = dates[row] === day && !isOneOfMany ? texts.join(" to ") : "";
    }
  }
}

function chartOf(element) {
  if (!charts.has(element)) charts.set(element, new Chart(element));
  return charts.get(element);
}

const chartsInSight = () => [...charts.values()].filter((chart) => chart.isInSight);

/** Moves the crosshair to the last bar up to `day`, within the view. */
function readDay(day) {
  let row = Math.max(rowAt(days.dates, Math.min(Math.max(day, view.start), view.end)), 0);
  if (days.dates[row] < view.start && row + 1 < days.dates.length) row++;
  currentDay = days.dates[row];
  if (document.activeElement !== dayInput) dayInput.value = toText(currentDay); // else a date is being typed
  document.querySelectorAll("#day output").forEach((output, at) => {
    const { values, words, unit } = days.readings[at];
    output.textContent = words ? words[values[row]] : write(values[row], unit);
  });
  chartsInSight().forEach((chart) => chart.read());
}

/** Zooms every chart to these days, or to as many within the limits. */
function showDays(start, end) {
  const length = Math.min(Math.max(end - start, limits.least), limits.end - limits.start);
  start = Math.min(Math.max(start, limits.start), limits.end - length);
  view = { start, end: start + length };
  chartsInSight().forEach((chart) => chart.draw());
  readDay(currentDay);
}

/** Zooms to the weeks around a day, and reads it. */
function showDay(day) {
  currentDay = day;
  showDays(day - 45, day + 45);
}

/** Gives the chosen expert's curve to the chart for it. */
async function showCurve({ values, unit, floor }) {
  const chart = chartOf(document.querySelector("[data-chart=expert]"));
  await chart.ready;
  Object.assign(chart.series[0], { values: await column(values), unit });
  chart.description.floor = floor;
  chart.draw();
}

async function startCharts() {
  const script = document.createElement("script");
  script.textContent = await unpackText(document.getElementById("bokeh").textContent);
  document.head.append(script);
  Bokeh.logger.set_level("warn");

  const readings = data.readings.map(async (each) => ({ ...each, values: await column(each.values) }));
  days = { dates: await column(data.dates), readings: await Promise.all(readings) };
  currentDay = days.dates.at(-1);
  limits = { start: Math.min(days.dates[0] - 1, currentDay - 7), end: currentDay + 1, least: 8 };
  showDays(limits.start, limits.end);

  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const chart = isIntersecting ? chartOf(target) : charts.get(target);
      if (chart) chart.isInSight = isIntersecting;
      if (isIntersecting) chart.draw();
    }
  }, { rootMargin: "100px" });
  document.querySelectorAll("[data-chart]").forEach((element) => watcher.observe(element));
  matchMedia("(prefers-color-scheme: dark)").onchange = () => charts.forEach((chart) => chart.build());

  dayInput.onchange = () => dayInput.value && dayInput.validity.valid && showDay(toDay(dayInput.value));
  dayInput.onblur = () => readDay(currentDay);
  for (const button of document.querySelectorAll(".ranges button")) {
    button.onclick = () => {
      const { days: length, zoom } = button.dataset;
      if (length) showDays(view.end - length, view.end);
      else showDays(currentDay - zoom * (currentDay - view.start), currentDay + zoom * (view.end - currentDay));
    };
  }
}
