// The chosen hit: what each stage did to it, and what led to it.
{
  const NEARBY = 5;
  const LINKS = 40;
  let listed = null;

  function breakdown(hit) {
    const largest = hit.adjustments.reduce((most, { after }) => Math.max(most, after), hit.raw) || 1;
    const row = (stage, who, difference, amount, attributes = {}) => {
      const bar = html("div", { class: `bar ${hit.kind}`, style: `width:${clamp(amount / largest, 0, 1) * 100}%` });
      const signed = difference === null ? "" : `${difference > 0 ? "+" : "−"}${number(Math.abs(difference))}`;
      const cells = [[stage, "dim"], [who, ""], [signed, "number dim"], [number(amount), "number"], [bar, ""]];
      return html("tr", attributes, cells.map(([content, classes]) => html("td", { class: classes }, content)));
    };
    return html(
      "table",
      { id: "breakdown" },
      row("Raw", "", null, hit.raw),
      hit.adjustments.map(({ stage, effect, before, after }) => row(stage, effect, after - before, after)),
      hit.overkill > 0 ? row(hit.kind === "heal" ? "Overheal" : "Overkill", "", -hit.overkill, hit.dealt) : null,
      row(hit.cancelled ? "Cancelled" : "Dealt", hit.attribute, null, hit.dealt, { class: "total" }),
    );
  }

  /** The last `shown` links, since a chain reaction can have thousands. */
  function causes(hit, shown = LINKS) {
    const chain = [];
    for (let event = hit.event; event; event = event.cause) chain.push(event);
    const link = ({ time, text, hit: earlier }) => {
      const line = moment(time, html("span", {}, earlier ? `${describeHit(earlier)}: ${amountOf(earlier)}` : text));
      if (earlier) line.addEventListener("click", () => chooseHit(earlier));
      return html("li", {}, line);
    };
    const click = () => byId("causes").replaceWith(causes(hit, shown * 4));
    const more = chain.length > shown ? html("li", {}, html("button", { click }, counted(chain.length - shown, "earlier event"))) : null;
    return html("ol", { id: "causes" }, more, chain.slice(0, shown).reverse().map(link));
  }

  function drawAccount() {
    const { hit } = state;
    if (!hit) {
      const advice = hits.length > 0 ? "Click a ◆ in a lane, or a hit below, to see why it came to what it did." : "Nobody was hit.";
      fill(byId("breakdown"), html("h2", {}, "Hit"), dim(advice));
      return;
    }
    fill(
      byId("breakdown"),
      html("h2", {}, `Hit at ${seconds(hit.time)}`),
      html("p", { id: "headline" }, `${describeHit(hit)} `, html("span", { class: hit.kind }, amountOf(hit))),
      hit.effect === null ? null : html("span", { class: "chip effect" }, hit.effect),
      hit.tags.map((tag) => html("span", { class: "chip tag" }, tag)),
      html("h2", {}, "Breakdown"),
      breakdown(hit),
      html("h2", {}, "Chain of causes"),
      causes(hit),
    );
    byId("hit").scrollTop = 0;
  }

  function drawNearby() {
    const latest = hitIndexAt(state.time);
    // Lines that were replaced on every frame could not be clicked.
    if (listed?.latest === latest && listed.hit === state.hit) return;
    listed = { latest, hit: state.hit };
    const middle = state.hit?.time === state.time ? state.hit.order : latest;
    const first = clamp(middle - NEARBY + 1, 0, Math.max(0, hits.length - 2 * NEARBY));
    const line = (hit) => {
      const amount = html("span", { class: `number ${hit.cancelled ? "dim" : hit.kind}` }, amountOf(hit));
      const node = moment(hit.time, html("span", {}, describeHit(hit)), amount);
      node.classList.toggle("later", hit.order > latest);
      node.classList.toggle("chosen", hit === state.hit);
      node.addEventListener("click", () => chooseHit(hit));
      return node;
    };
    fill(byId("nearby"), hits.slice(first, first + 2 * NEARBY).map(line));
  }

  watch(["hit"], drawAccount);
  watch(["hit", "time"], drawNearby);
}
