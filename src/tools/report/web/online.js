// With `--player`: the server's timeline above the player's, and the corrections between them.
if (data.net) {
  const FATES = {
    confirmed: ["var(--heal)", "predicted and confirmed"],
    predicted: ["var(--dim)", "predicted, still open at the end"],
    retracted: ["var(--damage)", "predicted and retracted"],
    authoritative: ["#5cb3ff", "from the server"],
    corrected: ["var(--accent)", "a correction"],
  };
  const LANES = [["Server", data.net.server], ["Player's client", data.net.client], ["Corrections", data.net.corrections]];
  const AROUND = 2;
  const rowStyle = "display:grid;grid-template-columns:var(--names) 1fr;padding-right:var(--gutter)";

  const cursor = () => html("div", { style: "position:absolute;top:0;bottom:0;width:1px;background:var(--text)" });
  const lanes = LANES.map(([name, marks]) => ({
    name,
    marks,
    cursor: cursor(),
    latest: null,
    track: scrubs(html("div", { style: "position:relative;height:16px;overflow:hidden;border-top:1px solid var(--line)" }), () => [state.from, state.to]),
    list: html("div", { style: "height:82px;overflow:auto" }),
  }));
  const across = (time) => `${(100 * (time - state.from)) / (state.to - state.from)}%`;

  function drawTracks() {
    for (const { marks, track, cursor } of lanes) {
      const inView = marks.filter(([time]) => state.from <= time && time <= state.to);
      fill(track, cursor, inView.map(([time, sentence, fate]) => html("button", {
        title: `${seconds(time)}: ${sentence} (${FATES[fate][1]})`,
        tabindex: -1,
        style: `position:absolute;top:2px;left:calc(${across(time)} - 2px);width:5px;height:11px;padding:0;border:0;border-radius:1px;background:${FATES[fate][0]}`,
        click: () => seek(time, { isPlaying: false }),
      })));
    }
  }

  function drawNearCursor() {
    for (const lane of lanes) {
      lane.cursor.style.left = across(state.time);
      const latest = indexAt(lane.marks, state.time);
      if (latest === lane.latest) continue;
      lane.latest = latest;
      const first = Math.max(0, latest + 1 - AROUND);
      fill(lane.list, lane.marks.slice(first, first + 2 * AROUND).map(([time, sentence, fate], index) => {
        const line = moment(time, html("span", {}, dot(FATES[fate][0]), sentence));
        line.classList.toggle("later", first + index > latest);
        return line;
      }));
    }
  }

  const legend = Object.values(FATES).map(([color, meaning]) => html("span", { class: "dim" }, dot(color), meaning));
  byId("timeline").before(html("section", { id: "online", class: "panel", style: "flex:none;padding:6px 0" },
    html("header", { style: "padding:0 10px 4px" }, html("b", {}, data.net.summary), legend,
      data.net.is_cut_short ? dim("Only the first events are shown.") : null),
    lanes.map(({ name, track }) => html("div", { style: rowStyle }, html("span", { style: "padding-left:10px" }, name), track)),
    html("div", { style: "display:grid;grid-template-columns:repeat(3,minmax(0,1fr));gap:8px;padding:6px 10px 0" },
      lanes.map(({ name, list }) => html("div", {}, html("h2", {}, name), list)))));
  watch(["from", "to"], drawTracks);
  watch(["time", "from", "to"], drawNearCursor);
}
