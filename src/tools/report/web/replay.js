// The heading, the transport and the keys. It runs last, and draws everything for the first time.
{
  const scrubber = byId("scrubber");
  let frame = 0;

  function result() {
    if (data.winner !== null) return `Won by ${data.winner}`;
    if (!data.is_draw) return "";
    const isAnyoneLeft = actors.some((actor) => !isDead(actor, data.end));
    return isAnyoneLeft ? "A draw: no team had won by the end" : "A draw: nobody is left";
  }

  /** A failure's text gives the fight's clock or the timeline's, so after a restore its line gives both. */
  function failureLine(failure) {
    const clock = failure.event?.clock ?? clockAt(failure.time);
    const timeline = data.seed !== null && clock !== failure.time ? dim(` (${seconds(failure.time)} on the timeline)`) : null;
    return lineToClick(clock, () => chooseFailure(failure), html("span", {}, failure.message.replace(/\n */g, " · "), timeline));
  }

  function drawHeading() {
    // A game's own recording has no file, no seed and no expectations.
    const isScenario = data.seed !== null;
    document.title = byId("title").textContent = isScenario ? titleOf(data.title, data.case) : data.title;
    const facts = [seconds(data.end), counted(actors.length, "actor"), counted(hits.length, "hit")];
    if (isScenario) facts.unshift(`seed ${data.seed}`);
    if (stretches.length > 1) facts.push(counted(stretches.length - 1, "rewind"));
    byId("facts").textContent = facts.join(" · ");
    byId("result").textContent = result();
    const failed = failures.length;
    byId("verdict").className = failed > 0 ? "damage" : "heal";
    byId("verdict").textContent = failed > 0 ? `✗ ${counted(failed, isScenario ? "failure" : "fault")}` : "✓ Nothing failed";
    byId("problems").hidden = failed === 0;
    fill(byId("problems"), failures.map(failureLine));
    byId("notes").textContent = data.notes.join(" ");
  }

  function togglePlay() {
    seek(!state.isPlaying && state.time >= data.end ? 0 : state.time, { isPlaying: !state.isPlaying });
  }

  function playFrom(before) {
    frame = requestAnimationFrame((now) => {
      // A tab that was hidden goes on from where it was.
      const time = state.time + clamp(now - before, 0, 250) * Number(byId("speed").value);
      seek(time, { isPlaying: time < data.end });
      if (state.isPlaying) playFrom(now);
    });
  }

  function stepBy(direction, isLong) {
    // The page's times are whole milliseconds, so a shorter step would lead nowhere.
    const step = Math.max(1, data.step);
    const steps = Math.round(state.time / step) + direction;
    seek(Math.round(isLong ? state.time + direction * 1000 : steps * step), { isPlaying: false });
  }

  /** Goes to the next or the previous of these hits or notices. One at the cursor counts, unless it is already chosen. */
  function hopAmong(items, direction) {
    const isAtCursor = state.event?.time === state.time;
    const isAhead = ({ event }) => (isAtCursor ? direction * (event.order - state.event.order) > 0 : direction * (event.time - state.time) >= 0);
    const found = direction > 0 ? items.find(isAhead) : items.findLast(isAhead);
    if (found) chooseEvent(found.event);
  }

  const isSetback = (notice) => (notice.kind === "refusal" || isCutShort(notice)) && isFollowed({ victim: notice.actor, attacker: null });

  /** Whether the control that has the focus has a use of its own for this key. */
  function isForControl({ key, target }) {
    if (target instanceof HTMLSelectElement) return /^( |Home|End|Arrow.*|Escape)$/.test(key);
    return key === " " && target instanceof HTMLElement && target.matches("button, [type=checkbox]");
  }

  /** @type {[string, (key: KeyboardEvent) => void][]} */
  const KEYS = [
    [" ", togglePlay],
    ["arrowleft", (key) => stepBy(-1, key.shiftKey)],
    ["arrowright", (key) => stepBy(1, key.shiftKey)],
    ["home", () => seek(0)],
    ["end", () => seek(data.end)],
    ["p", () => hopAmong(hits.filter(isFollowed), -1)],
    ["n", () => hopAmong(hits.filter(isFollowed), 1)],
    [",", () => hopAmong(notices.filter(isSetback), -1)],
    [".", () => hopAmong(notices.filter(isSetback), 1)],
    ["+", () => zoom(2)],
    ["=", () => zoom(2)],
    ["-", () => zoom(0.5)],
    ["d", () => byId("show-shapes").click()],
    ["escape", () => change({ event: null, hit: null })],
  ];
  addEventListener("keydown", (key) => {
    const action = new Map(KEYS).get(key.key.toLowerCase());
    if (!action || key.ctrlKey || key.metaKey || key.altKey || isForControl(key)) return;
    key.preventDefault();
    action(key);
  }, { signal: leaving.signal });
  leaving.signal.addEventListener("abort", () => cancelAnimationFrame(frame));

  scrubber.max = data.end;
  byId("played").hidden = stretches.length === 1;
  scrubber.addEventListener("input", () => seek(Number(scrubber.value), { isPlaying: false }));
  byId("play").addEventListener("click", togglePlay);
  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(0.5));
  watch(["time"], () => {
    scrubber.value = state.time;
    byId("clock").textContent = seconds(clockAt(state.time));
    byId("played").textContent = stretchAt(state.time) === stretches[0] ? "" : `${seconds(state.time)} on the timeline`;
  });
  watch(["isPlaying"], () => {
    byId("play").textContent = state.isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(frame);
    if (state.isPlaying) playFrom(performance.now());
  });

  drawHeading();
  for (const { redraw } of watchers) redraw();
}
