// The heading, the transport and the keys. It runs last, and draws everything for the first time.
{
  const scrubber = byId("scrubber");
  let frame = 0;

  function drawHeading() {
    document.title = byId("title").textContent = titleOf(data.title, data.case);
    const facts = [`seed ${data.seed}`, seconds(data.end), counted(actors.length, "actor"), counted(hits.length, "hit")];
    if (data.winner !== null) facts.push(`won by ${data.winner}`);
    byId("facts").textContent = facts.join(" · ");
    const failed = data.failures.length;
    byId("verdict").className = failed > 0 ? "damage" : "heal";
    byId("verdict").textContent = failed > 0 ? `✗ ${counted(failed, "failure")}` : "✓ Nothing failed";
    byId("problems").hidden = failed === 0;
    fill(byId("problems"), data.failures.map(({ time, message }) => moment(time, html("span", {}, message.replaceAll("\n", " · ")))));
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
    const steps = Math.round(state.time / data.step) + direction;
    seek(Math.round(isLong ? state.time + direction * 1000 : steps * data.step), { isPlaying: false });
  }

  function hopBy(direction) {
    if (state.hit?.time === state.time) chooseHit(hits[state.hit.order + direction]);
    else chooseHit(hits[hitIndexAt(state.time) + Math.max(0, direction)]);
  }

  const KEYS = new Map([
    [" ", togglePlay],
    ["arrowleft", (key) => stepBy(-1, key.shiftKey)],
    ["arrowright", (key) => stepBy(1, key.shiftKey)],
    ["home", () => seek(0)],
    ["end", () => seek(data.end)],
    ["p", () => hopBy(-1)],
    ["n", () => hopBy(1)],
    ["+", () => zoom(2)],
    ["=", () => zoom(2)],
    ["-", () => zoom(0.5)],
    ["d", () => byId("show-shapes").click()],
    ["escape", () => change({ hit: null })],
  ]);
  addEventListener("keydown", (key) => {
    const action = KEYS.get(key.key.toLowerCase());
    if (!action || key.ctrlKey || key.metaKey || key.altKey) return;
    key.preventDefault();
    action(key);
  });

  scrubber.max = data.end;
  scrubber.addEventListener("input", () => seek(Number(scrubber.value), { isPlaying: false }));
  byId("play").addEventListener("click", togglePlay);
  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(0.5));
  watch(["time"], () => {
    scrubber.value = state.time;
    byId("clock").textContent = seconds(state.time);
  });
  watch(["isPlaying"], () => {
    byId("play").textContent = state.isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(frame);
    if (state.isPlaying) playFrom(performance.now());
  });

  drawHeading();
  watchers.forEach(({ redraw }) => redraw());
}
