// The plots of many fights.

const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** An empty plot with its grid and labels, and the functions that place values on it. */
function axes({ width, height, xs, ys, xLabel, yLabel, top = 12 }) {
  const [left, right, bottom] = [44, width - 18, height - 24];
  const between = ([low, high], start, end) => (value) => start + (high > low ? (value - low) / (high - low) : 0.5) * (end - start);
  const [x, y] = [between(xs, left, right), between(ys, bottom, top)];
  const node = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img" },
    ticks(...ys, 5).filter((value) => yLabel(value) !== null).map((value) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, yLabel(value)),
    ]),
    ticks(...xs, width / 70).map((value) => svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, xLabel(value))),
  );
  return { node, x, y, left, right };
}

function histogram({ histogram: bins, median }) {
  const { node, x, y } = axes({
    width: 540,
    height: 200,
    xs: [bins[0].from, bins.at(-1).to],
    ys: [0, Math.max(...bins.map(({ count }) => count))],
    xLabel: (seconds) => `${seconds} s`,
    yLabel: (count) => (Number.isInteger(count) ? String(count) : null),
  });
  const bar = ({ from, to, count }) => {
    const box = { x: x(from) + 1, y: y(count), width: x(to) - x(from) - 2, height: y(0) - y(count) };
    return svg("rect", { ...box, rx: 2, fill: "var(--ability)" }, svg("title", {}, `${from} to ${to} s: ${counted(count, "fight")}`));
  };
  const middle = svg("line", { x1: x(median), x2: x(median), y1: 4, y2: y(0), stroke: "var(--accent)", "stroke-dasharray": "4 3" });
  return filled(node, {}, [bins.map(bar), middle]);
}

/** Marks the scenario's own value with a line and its rates. One outside the sweep is only named, at that side. */
function ownValue(value, values, lines, x, y) {
  const within = clamp(value, values[0], values.at(-1));
  const words = `as written: ${number(value)}`;
  const text = value < within ? `← ${words}` : value > within ? `${words} →` : words;
  const anchor = within > (values[0] + values.at(-1)) / 2 ? "end" : "start";
  const label = svg("text", { id: "as-written", x: x(within), y: y(1) - 8, "text-anchor": anchor }, text);
  if (value !== within) return [label];
  const rings = lines.map(({ color, rate }) => svg("circle", { cx: x(value), cy: y(rate.rate), r: 6, fill: "none", stroke: color, "stroke-width": 2 }));
  return [svg("line", { class: "own", x1: x(value), x2: x(value), y1: y(1) - 5, y2: y(0) }), label, ...rings];
}

/** A line in its interval's band for each of `lines`, and a column to click for each value. */
function sweepPlot(values, lines, asWritten, chosen, choose) {
  const { node, x, y, left, right } = axes({
    width: 1110,
    height: 280,
    top: 24,
    xs: [values[0], values.at(-1)],
    ys: [0, 1],
    xLabel: String,
    yLabel: (share) => `${Math.round(share * 100)}%`,
  });
  filled(node, {}, [
    svg("line", { class: "even", x1: left, x2: right, y1: y(0.5), y2: y(0.5) }),
    svg("text", { class: "even", x: left - 6, y: y(0.5) + 4, "text-anchor": "end" }, "50%"),
    asWritten === null ? null : ownValue(asWritten, values, lines, x, y),
  ]);
  for (const { color, rates } of lines) {
    const corners = (field) => rates.map((rate, index) => `${x(values[index])},${y(rate[field])}`);
    filled(node, {}, [
      svg("polygon", { points: [...corners("low"), ...corners("high").reverse()].join(" "), fill: color, opacity: 0.18 }),
      svg("polyline", { points: corners("rate").join(" "), fill: "none", stroke: color, "stroke-width": 2 }),
      rates.map(({ rate }, index) => svg("circle", { cx: x(values[index]), cy: y(rate), r: values.length > 60 ? 1 : 3.5, fill: color })),
    ]);
  }
  const width = Math.min(36, (right - left) / values.length);
  const column = (value, index) => {
    const said = lines.map(({ name, rates }) => `${name} ${percent(rates[index].rate)}`);
    const box = { x: x(value) - width / 2, y: y(1), width, height: y(0) - y(1) };
    const classes = index === chosen ? "column chosen" : "column";
    return svg("rect", { ...box, class: classes, click: () => choose(index) }, svg("title", {}, [value, ...said].join("\n")));
  };
  return filled(node, {}, values.map(column));
}
