// The recording, unpacked. Times are milliseconds. `recording.rs` writes what this reads.

/** Splits a flat list into rows, whose first `summed` columns hold differences from the row before. */
function rows(flat = [], width, summed) {
  const all = [];
  for (let start = 0; start < flat.length; start += width) {
    const row = flat.slice(start, start + width);
    for (let column = 0; column < summed && start > 0; column++) row[column] += all.at(-1)[column];
    all.push(row);
  }
  return all;
}

/** The index of the last item that is not after `time`, or -1. */
function indexAt(items, time, timeOf = (row) => row[0]) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const valueAt = (points, time) => points[indexAt(points, time)]?.[1];
const pooled = (flat) => rows(flat, 2, 1).map(([time, index]) => [time, data.pool[index]]);
const seconds = (time) => `${(time / 1000).toFixed(3)} s`;

/** From each of these the page's time and the fight's clock run together: the start, and then each restore. */
const stretches = data.stretches.map(([from, clock, firstEvent], index, all) => (
  { from, to: all[index + 1]?.[0] ?? data.end, ahead: from - clock, firstEvent }
));
const stretchAt = (time) => stretches[Math.max(0, indexAt(stretches, time, ({ from }) => from))];
/** What the fight's clock read at one of the page's times. It is the time that logs give. */
const clockAt = (time) => time - stretchAt(time).ahead;

const entities = data.entities.map((entity, order) => {
  const appearance = data.pool[entity.appearance];
  return {
    ...appearance,
    order,
    color: teamColor(appearance.team),
    from: entity.from,
    to: entity.to ?? Infinity,
    path: rows(entity.path, 4, 4),
    areas: pooled(entity.areas),
    teams: pooled(entity.teams),
    tree: pooled(entity.tree),
    fullHealth: rows(entity.full_health, 2, 1),
    attributes: (entity.attributes ?? []).map(([name, flat]) => ({ name: data.pool[name], points: rows(flat, 2, 1) })),
    spans: rows(entity.spans, 3, 1).map(([from, length, about]) => ({
      ...data.pool[about],
      from,
      to: length < 0 ? Infinity : from + length,
    })),
    hits: [],
    refusals: [],
  };
});
const actors = entities.filter((entity) => entity.kind === "actor");
for (const { spans, to } of actors.filter(({ to }) => to < Infinity)) {
  spans.push({ kind: "dead", name: "despawned", note: "", from: to, to: Infinity });
}

const events = rows(data.events, 3, 1).map(([time, text, back], order) => {
  const { ahead } = stretches[indexAt(stretches, order, ({ firstEvent }) => firstEvent)];
  return { order, time, clock: time - ahead, text: data.pool[text], back, cause: null, hit: null, notice: null };
});
for (const event of events.filter(({ back }) => back > 0)) event.cause = events[event.order - event.back];

const hits = rows(data.hits, 4, 1).map(([index, victim, attacker, breakdown], order) => {
  const event = events[index];
  event.hit = { ...data.pool[breakdown], order, event, time: event.time, victim: entities[victim], attacker: entities[attacker] };
  event.hit.victim.hits.push(event.hit);
  return event.hit;
});
const hitIndexAt = (time) => indexAt(hits, time, (hit) => hit.time);

/** Early ends, removals, refusals and deaths. `notices.rs` describes them. */
const notices = rows(data.notices, 4, 1).map(([index, actor, about, hindrance]) => {
  const event = events[index];
  event.notice = { ...data.pool[about], event, time: event.time, actor: entities[actor], hindrance: events[hindrance] };
  return event.notice;
});

/** Whether it was stopped, and did not merely go with its input, its scope or its actor. */
function isCutShort({ kind, reason }) {
  if (kind === "effect") return !["released", "died", "despawned"].includes(reason);
  return kind === "ability" && reason !== "released";
}

/** The hit on the same actor, at the same instant, that a death follows from. */
function killingBlow({ event, actor }) {
  let cause = event.cause;
  while (cause?.time === event.time && cause.hit?.victim !== actor) cause = cause.cause;
  return cause?.time === event.time ? cause.hit : null;
}

// Gives each bar the notice that explains it: that of its end, or for a death that of its start.
{
  const waiting = new Map();
  const keyOf = (actor, { kind, name }, time, reason) => JSON.stringify([actor.order, kind, name, time, reason]);
  for (const notice of notices) {
    const key = keyOf(notice.actor, notice, notice.time, notice.reason);
    if (notice.kind === "refusal") notice.actor.refusals.push(notice);
    else if (waiting.has(key)) waiting.get(key).push(notice);
    else waiting.set(key, [notice]);
    const blow = notice.kind === "dead" && killingBlow(notice);
    if (blow) blow.isFatal = true;
  }
  for (const actor of actors) {
    for (const span of actor.spans) {
      span.notice = waiting.get(keyOf(actor, span, span.kind === "dead" ? span.from : span.to, span.ended))?.shift();
    }
  }
}

/** A failure's actor is whom its event happened to, or else the first that it names. */
const failures = data.failures.map(({ time, event, actor, subject, message }) => {
  const named = subject.split(/[^\p{L}\p{N}_#]+/u).map((word) => actors.find(({ name }) => name === word));
  const concerned = [entities[actor], ...named].find((it) => it?.kind === "actor");
  return { time, event: events[event], actor: concerned, message };
});

const shapes = rows(data.shapes, 3, 1).map(([from, length, about]) => ({ ...data.pool[about], from, to: from + length }));

const covers = (span, time) => span.from <= time && time < span.to;
const healthOf = (actor) => actor.attributes.find(({ name }) => name === data.vital);
const colorAt = (actor, time) => teamColor(valueAt(actor.teams, time) ?? actor.team);
const isDead = (actor, time) => actor.spans.some((span) => span.kind === "dead" && covers(span, time));

/** Where an entity is, in hundredths of a unit, and its facing in radians. */
function poseAt({ path }, time) {
  if (path.length === 0) return null;
  const index = Math.max(0, indexAt(path, time));
  const [before, after] = [path[index], path[index + 1] ?? path[index]];
  const share = after[0] > before[0] ? clamp((time - before[0]) / (after[0] - before[0]), 0, 1) : 0;
  const between = (column) => before[column] + (after[column] - before[column]) * share;
  return { x: between(1), y: between(2), angle: (between(3) * Math.PI) / 180 };
}

function describeHit(hit) {
  const means = hit.ability ?? hit.effect;
  return `${hit.attacker?.name ?? "nobody"} → ${hit.victim.name}${means === null ? "" : `, ${means}`}`;
}

const amountOf = (hit) => (hit.cancelled ? "cancelled" : `${hit.kind === "heal" ? "+" : "−"}${number(hit.dealt)}`);
const describeSpan = (span) => (span.stacks > 1 ? `${span.name} ×${span.stacks}` : span.name);

const namesByKind = new Map();

/** A style that tells a span from others of its kind, and keeps it near that kind's colour and dark enough for white text. */
function tintOf({ kind, name }) {
  if (!namesByKind.has(kind)) namesByKind.set(kind, new Map());
  const names = namesByKind.get(kind);
  if (!names.has(name)) names.set(name, names.size);
  const place = names.get(name);
  return `--shift:${[0, -16, 14][place % 3]};--light:${[39, 31, 36, 33][place % 4]}%`;
}

/** A chart of a value that moves in steps, from zero up, with at most two corners for each column. */
function stepChart(points, from, to, color) {
  const [width, height] = [1000, 100];
  const low = points.reduce((least, [, value]) => Math.min(least, value), 0);
  const high = points.reduce((most, [, value]) => Math.max(most, value), 0);
  const y = (value) => (height - 2 - ((value - low) / (high - low || 1)) * (height - 6)).toFixed(1);
  const columns = new Map();
  for (const [time, value] of points.slice(Math.max(0, indexAt(points, from)), indexAt(points, to) + 1)) {
    const x = Math.round(Math.max(0, (time - from) / (to - from)) * width);
    const { least = value, most = value } = (time > from && columns.get(x)) || {};
    columns.set(x, { least: Math.min(least, value), most: Math.max(most, value), last: value });
  }
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" });
  if (columns.size === 0) return chart;
  const [[left, first]] = columns;
  const corners = [...columns].map(([x, { least, most, last }]) => `H${x}V${y(least)}V${y(most)}V${y(last)}`);
  const line = `M${left} ${y(first.last)}${corners.join("")}H${width}`;
  return filled(chart, {}, [
    svg("path", { d: `${line}V${y(0)}H${left}Z`, fill: color, opacity: 0.14 }),
    svg("path", { d: line, fill: "none", stroke: color, "stroke-width": 1.25 }),
  ]);
}
