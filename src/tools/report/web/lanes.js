// A lane for each actor. Only the lanes in view have elements, and what would share a pixel is drawn once.
{
  const [list, ruler] = [byId("lanes"), byId("ruler")];
  const KINDS = [["ability", "abilities"], ["effect", "effects"], ["tag", "tags"]];
  const [HEAD, ROW, THINNEST, THINNEST_CUT] = [35, 17, 3, 7];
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
    const name = html("button", { class: "name", title: actor.name }, dot(actor.color), breakable(actor.name));
    const track = scrubs(html("div", { class: "track" }), inView);
    const click = ({ detail }) => {
      // After a click of the mouse, Space should play the fight and not press the name again.
      if (detail > 0) name.blur();
      change({ actor });
    };
    const node = html("div", { class: "lane", click }, name, track);
    const spanRows = [];
    const addHeading = (text) => node.append(html("span", { class: "kind", style: `top:${HEAD + spanRows.length * ROW}px` }, text));
    for (const [kind, heading] of KINDS) {
      const packed = pack(actor.spans.filter((span) => span.kind === kind));
      if (packed.length > 0) addHeading(heading);
      for (const row of packed) spanRows.push(row);
    }
    if (actor.refusals.length > 0) addHeading("refusals");
    const rowCount = spanRows.length + Math.min(1, actor.refusals.length);
    return { actor, node, track, spanRows, rowCount, isDrawn: false };
  });
  fill(list, lanes.map(({ node }) => node));

  function titleOfSpan(span) {
    // One that a restore ended belongs to the clock that it began by.
    const until = span.to === Infinity ? "the end" : seconds(span.to - stretchAt(span.from).ahead);
    const lines = [describeSpan(span), `${seconds(clockAt(span.from))} to ${until}`, span.note];
    return [...lines, span.ended && `ended: ${span.ended}`, span.notice && "Click to see why."].filter(Boolean).join("\n");
  }

  /** A click explains it. A drag moves the cursor, as it does anywhere in a lane. */
  function explainOnClick(bar, notice) {
    const { event, actor } = notice;
    let pressedAt = null;
    bar.classList.add("explained");
    bar.classList.toggle("cut", isCutShort(notice));
    bar.classList.toggle("chosen", event === state.event);
    bar.addEventListener("pointerdown", ({ clientX }) => {
      pressedAt = clientX;
    });
    bar.addEventListener("click", ({ clientX }) => {
      if (Math.abs(clientX - (pressedAt ?? clientX)) > THINNEST) return;
      if (isCutShort(notice)) chooseEvent(event, actor);
      else change({ event, hit: null });
    });
  }

  /** A label is whole or absent. It is on its bar, or else in the gap after it. */
  function drawSpans(spans, top) {
    const bars = [];
    for (const span of spans) {
      if (span.to < state.from || span.from > state.to) continue;
      const isCut = span.notice && isCutShort(span.notice);
      const thinnest = isCut ? THINNEST_CUT : THINNEST;
      const left = clamp(xOf(span.from), 0, width - thinnest);
      const right = xOf(Math.min(span.to, state.to));
      const before = bars.at(-1);
      if (before && right < before.right && (before.isCut || !isCut)) continue;
      bars.push({ span, isCut, left, right: Math.max(right, left + thinnest) });
    }
    return bars.flatMap(({ span, isCut, left, right }, index) => {
      const label = describeSpan(span);
      const next = bars[index + 1]?.left ?? width;
      const isInside = fits(label, Math.min(right, next) - left - (isCut ? THINNEST : 0));
      const style = `left:${left}px;width:${right - left}px;top:${top}px;${tintOf(span)}`;
      const classes = `span ${span.kind}${span.inhibited ? " inhibited" : ""}`;
      const bar = html("div", { class: classes, style, title: titleOfSpan(span) }, isInside ? label : null);
      if (span.notice) explainOnClick(bar, span.notice);
      if (isInside || !fits(label, next - right - LABEL_MARGIN)) return [bar];
      return [bar, html("span", { class: "beside", style: `left:${right}px;top:${top}px` }, label)];
    });
  }

  function drawLane({ actor, track, spanRows }) {
    const health = healthOf(actor);
    track.style.width = `${width}px`;
    fill(
      track,
      health ? stepChart(health.points, state.from, state.to, actor.color) : null,
      drawSpans(actor.spans.filter((span) => span.kind === "dead"), 10),
      (isOpen(actor) ? spanRows : []).map((row, index) => drawSpans(row, HEAD + index * ROW)),
      isOpen(actor) ? refusalMarks(actor, xOf, width, HEAD + spanRows.length * ROW) : null,
      hitMarks(actor, xOf, width),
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

  /** The fight's clock, which each stretch sets anew. A restore's own label comes first. */
  function rulerOf(stretch, index) {
    const [from, to] = [Math.max(state.from, stretch.from), Math.min(state.to, stretch.to)];
    if (from > to) return [];
    const label = (time, text, classes) => {
      const isWhole = fits(text, xOf(to) - xOf(time));
      return html("span", { class: classes, style: `left:${xOf(time)}px` }, isWhole ? text : null);
    };
    const rewind = index > 0 && from === stretch.from ? `↶ back to ${seconds(from - stretch.ahead)}` : null;
    const times = ticks(state.from - stretch.ahead, state.to - stretch.ahead, width / 70)
      .map((clock) => clock + stretch.ahead)
      .filter((time) => from <= time && time <= to && (rewind === null || fits(rewind, xOf(time) - xOf(from))));
    return [
      ...(rewind === null ? [] : [label(from, rewind, "rewind")]),
      ...times.map((time) => label(time, `${Number(((time - stretch.ahead) / 1000).toFixed(3))} s`, "")),
    ];
  }

  /** For each restore, a shade over what it undid, which ends in a line. */
  function undoneStretches() {
    return stretches.slice(1).flatMap(({ from, ahead }, index) => {
      const before = stretches[index];
      const [left, right] = [Math.max(before.from, from - ahead + before.ahead), from].map(xOf);
      if (right < 0 || left > width) return [];
      return [html("div", { class: "undone", style: `left:${left}px;width:${right - left}px` })];
    });
  }

  function failureMark(failure) {
    const style = `left:${clamp(xOf(failure.time), 5, width - 5)}px`;
    return html("button", { class: "failure", style, title: failure.message, tabindex: -1, click: () => chooseFailure(failure) });
  }

  function drawAll() {
    width = Math.max(1, ruler.clientWidth);
    fill(ruler, stretches.map(rulerOf), failures.filter(isInWindow).map(failureMark));
    fill(byId("rewinds"), undoneStretches());
    for (const lane of lanes) lane.isDrawn = false;
    drawVisible();
    drawCursor();
  }

  /** Scrolls just far enough to show all of a lane, or its top if it is too tall. */
  function reveal({ offsetTop, offsetHeight }) {
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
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
  onResize(list, drawAll);
  watch(["actor"], () => {
    for (const { actor, node, rowCount } of lanes) {
      node.classList.toggle("chosen", actor === state.actor);
      node.style.height = `${HEAD + (isOpen(actor) ? rowCount * ROW + 3 : 0)}px`;
    }
    const node = list.querySelector(".lane.chosen");
    if (node) reveal(node);
    drawAll();
  });
  watch(["from", "to", "event"], drawAll);
  watch(["time"], drawCursor);
}
