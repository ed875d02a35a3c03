// Fills the balance page from the object that `sim --json` prints.
{
  const { summary } = data;
  const points = summary.sweep?.points ?? [];
  const cell = (content, classes = "number") => html("td", { class: classes }, content);

  /** Each team's results and then the draws, which are left out if there never was one. */
  function sides(batch) {
    const teams = data.teams.filter((team) => Object.hasOwn(batch.wins, team)).map((team) => (
      { name: team, color: teamColor(team), count: batch.wins[team], rate: batch.win_rates[team], seed: batch.seeds.wins[team] }
    ));
    const draws = { name: "draws", color: NO_TEAM_COLOR, count: batch.draws, rate: batch.draw_rate, seed: batch.seeds.draw };
    return [summary, ...points].some((it) => it.draws > 0) ? [...teams, draws] : teams;
  }

  function rateRow({ name, color, count, rate: { rate, low, high }, seed }) {
    const gauge = html(
      "div",
      { class: "gauge" },
      html("div", { class: "bar", style: `color:${color};width:${rate * 100}%` }),
      html("div", { class: "even", title: "50%" }),
      html("div", { class: "interval", style: `left:${low * 100}%;width:${(high - low) * 100}%` }),
    );
    const title = `${counted(count, "fight")}${count > 0 ? `, such as seed ${seed}` : ""}`;
    const cells = [cell([dot(color), name], ""), cell(gauge), cell(html("b", {}, percent(rate)))];
    return html("tr", { title }, cells, cell(`${percent(low)} to ${percent(high)}`, "number dim"));
  }

  /** Shows one value of the sweep, or at -1 the scenario as it is written. */
  function show(index) {
    const batch = points[index] ?? summary;
    const { length, seeds } = batch;
    fill(byId("rates"), sides(batch).map(rateRow));
    byId("draws").textContent = `The upright line is 50%. A fight still going at ${summary.draw_after} s is a draw: ${batch.timeouts} of ${batch.runs}.`;
    fill(byId("histogram"), histogram(length));
    byId("spread").textContent = [
      `Median ${number(length.median)} s; nine in ten last ${number(length.p5)} to ${number(length.p95)} s.`,
      `Shortest ${number(length.min)} s (seed ${seeds.shortest}), longest ${number(length.max)} s (seed ${seeds.longest}).`,
    ].join(" ");
    drawAbilities(batch);
    byId("together").onchange = () => drawAbilities(batch);
    byId("warning").hidden = batch.faults === 0;
    byId("warning").textContent = `Content had a fault in ${counted(batch.faults, "fight")}, such as seed ${seeds.fault}.`;
    if (points.length === 0) return;

    const lines = sides(summary).map((side, place) => ({ ...side, rates: points.map((point) => sides(point)[place].rate) }));
    fill(byId("legend"), lines.map(({ name, color }) => html("span", {}, dot(color), name)));
    fill(byId("sweep-plot"), sweepPlot(points.map(({ value }) => value), lines, data.as_written, index, show));
    byId("point").selectedIndex = index + 1;
  }

  document.title = byId("title").textContent = titleOf(summary.scenario, summary.case);
  byId("facts").textContent = `${counted(summary.runs, "fight")} from seed ${data.first_seed}${points.length > 0 ? ", for each value" : ""}`;
  if (points.length > 0) {
    const subject = `${summary.sweep.actor}.${summary.sweep.attribute}`;
    byId("sweep").hidden = false;
    byId("sweep-title").textContent = `Win rate by ${subject}`;
    const names = [`the scenario as written${data.as_written === null ? "" : ` (${number(data.as_written)})`}`, ...points.map(({ value }) => `${subject} = ${value}`)];
    fill(byId("point"), names.map((name) => html("option", {}, name)));
    byId("point").addEventListener("change", ({ target }) => show(target.selectedIndex - 1));
  }
  show(-1);
}
