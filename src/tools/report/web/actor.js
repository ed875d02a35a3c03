// The chosen actor at the cursor: its tree, what it is doing, and its attributes.
{
  const choice = byId("actor-choice");
  let charts = [];

  function chartOf({ name, points }) {
    const chart = scrubs(stepChart(points, 0, END, state.actor.color), () => [0, END]);
    const [cursor, readout] = [svg("line", { y1: 0, y2: 100 }), html("output")];
    const values = points.map(([, value]) => value);
    const [least, most] = [Math.min, Math.max].map((pick) => number(values.reduce((a, b) => pick(a, b))));
    chart.append(cursor);
    const heading = html("div", {}, html("span", {}, name), dim(`${least} to ${most}`), readout);
    return { points, cursor, readout, node: html("div", { class: "chart" }, heading, chart) };
  }

  function drawCharts() {
    const all = state.actor.attributes.toSorted((a, b) => Number(b.name === data.vital) - Number(a.name === data.vital));
    const isCharted = ({ name, points }) => points.length > 1 || name === data.vital;
    const constants = all.filter((it) => !isCharted(it) && it.points[0][1] !== 0);
    charts = all.filter(isCharted).map(chartOf);
    fill(byId("charts"), charts.map(({ node }) => node));
    byId("constants").textContent = constants.map(({ name, points }) => `${name} ${number(points[0][1])}`).join(" · ");
    choice.selectedIndex = actors.indexOf(state.actor);
  }

  function chip(span) {
    const classes = `chip ${span.kind}${span.inhibited ? " inhibited" : ""}`;
    return html("span", { class: classes, style: tintOf(span), title: span.note }, breakable(describeSpan(span)));
  }

  function drawMoment() {
    const { actor, time } = state;
    const path = valueAt(actor.tree, time) ?? [];
    const idle = dim(actor.tree.length > 0 ? "Nothing is running." : "It runs no tree.");
    fill(byId("tree"), path.length > 0 ? path.map((node) => html("li", {}, breakable(node))) : idle);
    fill(byId("now"), covers(actor, time) ? actor.spans.filter((span) => covers(span, time)).map(chip) : dim("Not in the fight."));
    for (const { points, cursor, readout } of charts) {
      const [value, x] = [valueAt(points, time), (time / END) * 1000];
      readout.textContent = value === undefined ? "" : number(value);
      filled(cursor, { x1: x, x2: x }, []);
    }
  }

  fill(choice, actors.map(({ name, team }) => html("option", {}, team === null ? name : `${name} · ${team}`)));
  choice.addEventListener("change", () => change({ actor: actors[choice.selectedIndex] }));
  if (actors.length > 0) {
    watch(["actor"], drawCharts);
    watch(["actor", "time"], drawMoment);
  }
}
