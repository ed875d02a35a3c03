// A lane for each actor. Only the lanes in view have elements, and what would share a pixel is drawn once.
{
  const [list, ruler] = [byId("lanes"), byId("ruler")];
  const KINDS = [["ability", "abilities"], ["effect", "effects"], ["tag", "tags"]];
  const [HEAD, ROW, MARK_GAP, THINNEST, LETTER] = [32, 17, 5, 3, 6.5];
  const inView = () => [state.from, state.to];
  /** In a crowd, only the chosen actor's lane shows more than its hits. */
  const isOpen = (actor) => !IS_CROWD || actor === state.actor;
  let width = 1;
  const xOf = (time) => ((time - state.from) / (state.to - state.from)) * width;

  /** Puts each span on the first row that is free. */
  function pack(spans) {
    const packed = [];
    for (const span of spans) {
      const free = packed.find((row) => row.at(-1).to <= span.from && row.at(-1).from < span.from);
      if (free) free.push(span);
      else packed.push([span]);
    }
    return packed;
  }

  const lanes = actors.map((actor) => {
    const name = html("button", { class: "name", title: actor.name, click: () => change({ actor }) }, dot(actor.color), actor.name);
    const track = scrubs(html("div", { class: "track" }), inView);
    const node = html("div", { class: "lane" }, name, track);
    const spanRows = [];
    for (const [kind, heading] of KINDS) {
      const packed = pack(actor.spans.filter((span) => span.kind === kind));
      if (packed.length > 0) node.append(html("span", { class: "kind", style: `top:${HEAD + spanRows.length * ROW}px` }, heading));
      packed.forEach((row) => spanRows.push(row));
    }
    return { actor, node, track, spanRows, isDrawn: false };
  });
  fill(list, lanes.map(({ node }) => node));

  /** Where `State.Rooted` does not fit, `Rooted` says more than `State.` would. */
  function labelWithin(label, room) {
    if (room < 3 * LETTER) return null;
    return label.length * LETTER < room ? label : label.split(".").at(-1);
  }

  function drawSpans(spans, top) {
    const nodes = [];
    let covered = -Infinity;
    for (const span of spans) {
      if (span.to < state.from || span.from > state.to) continue;
      const left = Math.max(0, xOf(span.from));
      const right = xOf(Math.min(span.to, state.to));
      if (right < covered) continue;
      covered = Math.max(right, left + THINNEST);
      const until = span.to === Infinity ? "the end" : seconds(span.to);
      const title = `${describeSpan(span)}\n${seconds(span.from)} to ${until}\n${span.note}`.trim();
      const style = `left:${left}px;width:${covered - left}px;top:${top}px;${tintOf(span)}`;
      const classes = `span ${span.kind}${span.inhibited ? " inhibited" : ""}`;
      nodes.push(html("div", { class: classes, style, title }, labelWithin(describeSpan(span), right - left)));
    }
    return nodes;
  }

  /** Of hits that would overlap, the chosen one is shown, or else the largest. */
  function drawMarks(actor) {
    const groups = [];
    for (const hit of actor.hits.filter(({ time }) => state.from <= time && time <= state.to)) {
      if (groups.length > 0 && xOf(hit.time) - xOf(groups.at(-1)[0].time) < MARK_GAP) groups.at(-1).push(hit);
      else groups.push([hit]);
    }
    return groups.map((group) => {
      const hit = group.includes(state.hit) ? state.hit : group.reduce((a, b) => (b.dealt > a.dealt ? b : a));
      const title = `${describeHit(hit)}: ${amountOf(hit)}${group.length > 1 ? `, and ${group.length - 1} more` : ""}`;
      const classes = `mark ${hit.kind}${hit.cancelled ? " cancelled" : ""}${hit === state.hit ? " chosen" : ""}`;
      const style = `left:${clamp(xOf(hit.time), 6, width - 6)}px`;
      return html("button", { class: classes, style, title, tabindex: -1, click: () => chooseHit(hit) });
    });
  }

  function drawLane({ actor, track, spanRows }) {
    const health = healthOf(actor);
    track.style.width = `${width}px`;
    fill(
      track,
      health ? stepChart(health.points, state.from, state.to, actor.color) : null,
      drawSpans(actor.spans.filter((span) => span.kind === "dead"), 8),
      (isOpen(actor) ? spanRows : []).map((row, index) => drawSpans(row, HEAD + index * ROW)),
      drawMarks(actor),
    );
  }

  function drawVisible() {
    const [top, bottom] = [list.scrollTop - 100, list.scrollTop + list.clientHeight + 100];
    const visible = lanes.map(({ node }) => node.offsetTop < bottom && node.offsetTop + node.offsetHeight > top);
    lanes.forEach((lane, index) => {
      if (visible[index] && !lane.isDrawn) drawLane(lane);
      if (!visible[index] && lane.track.firstChild) fill(lane.track);
      lane.isDrawn = visible[index];
    });
  }

  function drawCursor() {
    byId("cursor").style.left = `${Math.min(xOf(state.time), state.time > state.to ? Infinity : width - 1)}px`;
  }

  function drawAll() {
    width = Math.max(1, ruler.clientWidth);
    const at = (time) => `left:${xOf(time)}px`;
    fill(
      ruler,
      ticks(state.from, state.to, width / 70).map((time) => html("span", { style: at(time) }, `${time / 1000} s`)),
      data.failures.map(({ time, message }) => html("span", { class: "failure", style: at(time), title: message })),
    );
    lanes.forEach((lane) => (lane.isDrawn = false));
    drawVisible();
    drawCursor();
  }

  scrubs(ruler, inView);
  list.addEventListener("scroll", drawVisible);
  byId("timeline").addEventListener("wheel", (wheel) => {
    const length = state.to - state.from;
    if (wheel.ctrlKey || wheel.metaKey || ruler.contains(wheel.target)) {
      const share = clamp((wheel.clientX - ruler.getBoundingClientRect().left) / width, 0, 1);
      zoom(wheel.deltaY < 0 ? 1.25 : 0.8, state.from + share * length);
    } else if (Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) {
      change(windowAround(state.from + (wheel.deltaX / width) * length, length, 0));
    } else {
      return;
    }
    wheel.preventDefault();
  });
  new ResizeObserver(drawAll).observe(list);
  watch(["actor"], () => {
    for (const { actor, node, spanRows } of lanes) {
      node.classList.toggle("chosen", actor === state.actor);
      node.style.height = `${HEAD + (isOpen(actor) ? spanRows.length * ROW + 4 : 0)}px`;
    }
    const node = list.querySelector(".lane.chosen");
    const isHidden = node && (node.offsetTop < list.scrollTop || node.offsetTop + HEAD > list.scrollTop + list.clientHeight);
    if (isHidden) list.scrollTop = node.offsetTop;
    drawAll();
  });
  watch(["from", "to", "hit"], drawAll);
  watch(["time"], drawCursor);
}
