// What the reader is looking at, and the only ways to change it.

const END = Math.max(1, data.end);
const state = { time: 0, actor: actors[0], hit: null, from: 0, to: END, isPlaying: false };
const IS_CROWD = actors.length > 8;
const watchers = [];

/** Calls `redraw` whenever one of these fields of `state` changes. */
function watch(fields, redraw) {
  watchers.push({ fields, redraw });
}

function change(changes) {
  const changed = Object.keys(changes).filter((field) => changes[field] !== state[field]);
  Object.assign(state, changes);
  for (const { fields, redraw } of watchers) {
    if (fields.some((field) => changed.includes(field))) redraw();
  }
}

/** The lanes' window of time, of this length, with `time` at `share` of the way across. */
function windowAround(time, length, share) {
  const from = clamp(time - length * share, 0, END - length);
  return { from, to: from + length };
}

/** Moves the cursor, and turns the lanes' page if it leaves them. */
function seek(wanted, changes = {}) {
  const time = clamp(wanted, 0, data.end);
  const isInView = state.from <= time && time <= state.to;
  change({ time, ...(isInView ? {} : windowAround(time, state.to - state.from, 0.2)), ...changes });
}

function zoom(factor, about = state.time) {
  const length = state.to - state.from;
  const share = clamp((about - state.from) / length, 0, 1);
  change(windowAround(about, clamp(length / factor, Math.min(200, END), END), share));
}

function chooseHit(hit) {
  if (!hit) return;
  const actor = state.actor === hit.attacker ? state.actor : hit.victim;
  seek(hit.time, { hit, actor, isPlaying: false });
}

/** Lets a press or a drag on `node` move the cursor. `range` gives the times at its two edges. */
function scrubs(node, range) {
  node.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || press.target.closest("button")) return;
    const [{ left, width }, [from, to]] = [node.getBoundingClientRect(), range()];
    const follow = ({ clientX }) => {
      seek(Math.round(from + clamp((clientX - left) / width, 0, 1) * (to - from)), { isPlaying: false });
    };
    follow(press);
    whileDragging(follow);
  });
  return node;
}

function whileDragging(follow) {
  const drag = new AbortController();
  addEventListener("pointermove", follow, { signal: drag.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
}

/** A line of text that moves the cursor to its time. */
function moment(time, ...children) {
  const click = () => seek(time, { isPlaying: false });
  return html("button", { class: "moment", click }, html("time", {}, (time / 1000).toFixed(3)), ...children);
}
