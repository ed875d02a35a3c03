// What the reader is looking at, and the only ways to change it.

const END = Math.max(1, data.end);
/** `event` is the one being explained, and `hit` is its hit, if it is one. */
const state = { time: 0, actor: actors[0], event: null, hit: null, from: 0, to: END, isPlaying: false };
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

/** Goes to an event and explains it. Unless told whom to choose, it stays with an actor that had a part in it. */
function chooseEvent(event, actor = undefined) {
  const { hit, notice } = event;
  const parts = [hit?.victim, hit?.attacker, notice?.actor].filter((it) => it?.kind === "actor");
  const concerned = parts.includes(state.actor) ? state.actor : parts[0];
  seek(event.time, { event, hit, actor: actor ?? concerned ?? state.actor, isPlaying: false });
}

function chooseFailure({ time, event, actor = state.actor }) {
  if (event) chooseEvent(event, actor);
  else seek(time, { event: null, hit: null, actor, isPlaying: false });
}

/** In a crowd, the keys, the list and the map's numbers keep to the hits that the chosen actor dealt or took. */
const isFollowed = ({ victim, attacker }) => !IS_CROWD || victim === state.actor || attacker === state.actor;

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

/** A line of text with a time by the fight's clock, to click. */
function lineToClick(clock, choose, ...children) {
  const click = ({ detail, currentTarget }) => {
    // After a click of the mouse, Space should play the fight and not press this again.
    if (detail > 0) currentTarget.blur();
    choose();
  };
  return html("button", { class: "moment", click }, html("time", {}, (clock / 1000).toFixed(3)), ...children);
}

/** A line of text that moves the cursor to its time. */
const moment = (time, ...children) => lineToClick(clockAt(time), () => seek(time, { isPlaying: false }), ...children);
