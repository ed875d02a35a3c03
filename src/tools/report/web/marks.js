// The marks of a lane: a ◆ for each hit and a ⊘ for each refusal. None covers another, so a click opens what it is on.

/** Where a ◆ may have its middle, in pixels from the lane's top and in order of preference. */
const MARK_LEVELS = [17, 8, 26];
/** From a ◆'s middle to its corners, in pixels. */
const MARK_REACH = { least: 4.5, most: 8, fatal: 10 };
const REFUSAL_WIDTH = 13;
const largestHit = hits.reduce((most, { dealt }) => Math.max(most, dealt), 0) || 1;

function reachOf({ isFatal, cancelled, dealt }) {
  if (isFatal) return MARK_REACH.fatal;
  const share = cancelled ? 0.2 : Math.max(0, dealt) / largestHit;
  return MARK_REACH.least + (MARK_REACH.most - MARK_REACH.least) * Math.sqrt(share);
}

/** A button for hits or notices that share a place. The first click opens the first, and each further one the next. */
function markOf(group, actor, attributes, describe, ...children) {
  const chosen = group.findIndex(({ event }) => event === state.event);
  const others = group.length > 1 ? `\nand ${group.length - 1} more: click again, or zoom in` : "";
  const title = `${describe(group[Math.max(0, chosen)])}${others}`;
  const click = () => chooseEvent(group[(chosen + 1) % group.length].event, actor);
  const mark = html("button", { ...attributes, title, "aria-label": title, tabindex: -1, click }, ...children);
  mark.classList.toggle("chosen", chosen >= 0);
  return mark;
}

const isInWindow = ({ time }) => state.from <= time && time <= state.to;

/** The larger hits are placed first. One that finds no room joins the nearest mark. */
function hitMarks(actor, xOf, width) {
  const placed = [];
  for (const hit of actor.hits.filter(isInWindow).sort((a, b) => reachOf(b) - reachOf(a))) {
    const reach = reachOf(hit);
    const x = clamp(xOf(hit.time), reach, width - reach);
    const near = placed.filter((mark) => Math.abs(mark.x - x) < mark.reach + reach);
    const isFree = (y) => near.every((mark) => Math.abs(mark.x - x) + Math.abs(mark.y - y) >= mark.reach + reach);
    const y = MARK_LEVELS.find(isFree);
    if (y !== undefined) placed.push({ x, y, reach, group: [hit] });
    else near.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a)).group.push(hit);
  }
  const describe = (hit) => `${seconds(hit.event.clock)} ${describeHit(hit)}: ${amountOf(hit)}${hit.isFatal ? ", the killing blow" : ""}`;
  return placed.sort((a, b) => a.x - b.x).map(({ x, y, reach, group }) => {
    const [{ kind, cancelled, isFatal }] = group;
    const classes = `mark ${kind}${cancelled ? " cancelled" : ""}${isFatal ? " fatal" : ""}`;
    return markOf(group, actor, { class: classes, style: `left:${x}px;top:${y}px;--side:${reach * Math.SQRT2}px` }, describe);
  });
}

function refusalMarks(actor, xOf, width, top) {
  const placed = [];
  for (const refusal of actor.refusals.filter(isInWindow)) {
    const left = clamp(xOf(refusal.time) - REFUSAL_WIDTH / 2, 0, width - REFUSAL_WIDTH);
    if (placed.length > 0 && left - placed.at(-1).left < REFUSAL_WIDTH) placed.at(-1).group.push(refusal);
    else placed.push({ left, group: [refusal] });
  }
  const describe = ({ event }) => `${seconds(event.clock)} ${event.text}`;
  return placed.map(({ left, group }) => markOf(group, actor, { class: "refusal", style: `left:${left}px;top:${top}px` }, describe));
}
