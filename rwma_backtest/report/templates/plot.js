// Draws one chart of series.py with Bokeh. Dates are days since 1970, and Bokeh's are milliseconds.

const DAY = 86_400_000;
const BUCKETS = 600; // Bokeh is given no more stretches of days than this, so a century is as quick as a year
const MOST_MARKS = 600; // of one side. More would hide the price

const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** The last row that is dated no later than `day`, or -1. */
function rowAt(dates, day) {
  let [low, high] = [0, dates.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (dates[middle] <= day) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The rows in view, and one more on either side, cut into stretches. Each is its first row and the next one's. */
function stretches(dates, view) {
  const first = Math.max(rowAt(dates, view.start), 0);
  const end = Math.min(rowAt(dates, view.end) + 2, dates.length);
  const size = Math.ceil((end - first) / BUCKETS);
  const found = [];
  for (let row = first; row < end; row += size) found.push([row, Math.min(row + size, end)]);
  return found;
}

/** A stretch's lowest and highest rows in their order, so that no spike is lost. */
function extremes(values, [first, end]) {
  let [low, high] = [first, first];
  for (let row = first; row < end; row++) {
    if (values[row] < values[low]) low = row;
    if (values[row] > values[high]) high = row;
  }
  return low === high ? [low] : [Math.min(low, high), Math.max(low, high)];
}

const meanOf = (values, [first, end]) => values.subarray(first, end).reduce((a, b) => a + b) / (end - first);

/** The columns that Bokeh draws of a series, within the view. */
function columnsOf({ kind, dates, values, edges }, view, floor) {
  const parts = stretches(dates, view);
  const lastRow = parts.at(-1)?.[1] - 1;
  const times = (rows) => rows.map((row) => dates[Math.min(row, dates.length - 1)] * DAY);
  const heights = (rows) => rows.map((row) => Math.max(values[row], floor ?? -Infinity));
  if (kind === "shade") {
    const means = parts.map((part) => meanOf(values, part));
    const [long, short] = [colourOf("blue"), colourOf("vermilion")];
    return {
      x0: times(parts.map(([first]) => first)),
      x1: times(parts.map(([, end]) => end)),
      colour: means.map((mean) => (mean > 0 ? long : short)),
      alpha: means.map((mean) => 0.2 * Math.min(Math.abs(mean), 1)),
    };
  }
  if (edges.length) {
    const all = [...parts, [lastRow, lastRow + 1]];
    const [low, y] = edges.map((edge) => all.map((part) => Math.max(meanOf(edge, part), floor ?? -Infinity)));
    return { x: times(all.map(([first]) => first)), low, y };
  }
  if (kind === "line") {
    const rows = [parts[0][0], ...parts.flatMap((part) => extremes(values, part)), lastRow];
    return { x: times(rows), y: heights(rows) };
  }
  const inView = [...dates.keys()].filter((row) => dates[row] >= view.start && dates[row] <= view.end);
  const rows = inView.length > MOST_MARKS ? [] : inView;
  return { x: times(rows), y: heights(rows), size: rows.map(() => (rows.length > 60 ? 6 : 12)) };
}

function addGlyph(plot, { kind, colour, dashes, width }, source) {
  const [x, y, color] = [{ field: "x" }, { field: "y" }, colourOf(colour)];
  if (kind === "line") {
    const line_dash = dashes.map((length) => 2 * length);
    return plot.line({ source, x, y, line_color: color, line_width: 1.3 * width, line_dash });
  }
  if (kind === "shade") {
    const fill = { fill_color: { field: "colour" }, fill_alpha: { field: "alpha" }, line_color: null };
    return plot.vstrip({ source, x0: { field: "x0" }, x1: { field: "x1" }, ...fill });
  }
  if (kind === "band" || kind === "layer") {
    const fill_alpha = kind === "band" ? 0.16 : 1;
    return plot.varea({ source, x, y1: { field: "low" }, y2: y, fill_color: color, fill_alpha });
  }
  const marker = kind === "buys" ? "triangle" : "inverted_triangle";
  return plot.scatter({ source, x, y, marker, size: { field: "size" }, fill_color: color, line_color: null });
}

/** An empty plot in the page's colours. The wheel zooms only with Ctrl, so that it still scrolls the page. */
function emptyPlot(chart, limits, writeTick) {
  const zoom = new Bokeh.WheelZoomTool({ dimensions: "width", modifiers: { ctrl: true }, maintain_focus: false });
  const plot = Bokeh.Plotting.figure({
    sizing_mode: "stretch_both",
    x_axis_type: "datetime",
    y_axis_type: chart.floor ? "log" : "linear",
    x_range: new Bokeh.Range1d({ bounds: [limits.start * DAY, limits.end * DAY], min_interval: limits.least * DAY }),
    y_range: new Bokeh.Range1d({ start: 1, end: 2 }),
    tools: [new Bokeh.PanTool({ dimensions: "width" }), zoom],
    toolbar_location: null,
    min_border_left: 56,
    min_border_right: 14,
    background_fill_color: null,
    border_fill_color: null,
    outline_line_color: null,
    context_menu: null,
  });
  plot.toolbar.active_scroll = zoom;
  const rule = colourOf("rule");
  for (const axis of plot.axes) {
    axis.setv({ axis_line_color: rule, major_tick_line_color: rule, minor_tick_line_color: null });
    axis.setv({ major_label_text_color: colourOf("muted"), major_label_text_font_size: "12px" });
  }
  for (const grid of plot.grids) grid.grid_line_color = grid.dimension ? rule : null;
  const [[xAxis], [yAxis]] = [plot.xaxes, plot.yaxes];
  xAxis.ticker.desired_num_ticks = innerWidth < 760 ? 4 : 8;
  xAxis.formatter = new Bokeh.DatetimeTickFormatter({ days: "%d %b", months: "%b %Y", years: "%Y" });
  yAxis.formatter = new Bokeh.CustomJSTickFormatter({ args: { writeTick }, code: "return writeTick(tick)" });
  if (chart.level !== null) {
    plot.add_layout(new Bokeh.Span({ dimension: "width", location: chart.level, line_color: colourOf("muted") }));
  }
  return plot;
}

/** Fits the y axis to the heights that are drawn, with a little room. */
function fitHeights(plot, heights, isLog) {
  const known = heights.filter(Number.isFinite).map((height) => (isLog ? Math.log(height) : height));
  if (!known.length) return;
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const room = 0.06 * (high - low) || 0.01;
  const [start, end] = [low - room, high + room].map((edge) => (isLog ? Math.exp(edge) : edge));
  plot.y_range.setv({ start, end });
  if (isLog) plot.yaxes[0].ticker = plot.ygrids[0].ticker = logTicker(start, end);
}

/** Over a decade or two, Bokeh's own ticks are evenly spaced, which leaves the lower half of a log scale bare. */
function logTicker(start, end) {
  if (end / start < 6) return new Bokeh.BasicTicker();
  if (end / start > 300) return new Bokeh.LogTicker();
  const decade = 10 ** Math.floor(Math.log10(start));
  return new Bokeh.FixedTicker({ ticks: [1, 10, 100, 1000].flatMap((power) => [1, 2, 5].map((step) => step * power * decade)) });
}
