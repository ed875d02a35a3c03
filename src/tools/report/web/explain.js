// The chosen event: what became of a hit, or what ended or refused something, and what led to it.
{
  const NEARBY = 5;
  const LINKS = 40;
  const HEADINGS = { ability: "Ability ended", effect: "Effect removed", refusal: "Refused", dead: "Death" };
  /** What each reason for an end means, for when no event is its cause. */
  const MEANINGS = new Map([
    ["interrupted", "Another montage took the place of its own."],
    ["failed", "A commit, a payment or a move failed."],
    ["released", "What held it let go."],
    ["revoked", "The ability was taken away."],
    ["removed", "The game removed it, or its removal requirement did."],
    ["overflowed", "Its stack overflowed."],
    ["despawned", "Its actor left the fight."],
    ["reloaded", "Its definition changed."],
  ]);
  let followed = hits;
  let listed = null;

  function breakdown(hit) {
    const largest = hit.adjustments.reduce((most, { after }) => Math.max(most, after), hit.raw) || 1;
    const row = (stage, who, difference, amount, attributes = {}) => {
      const bar = html("div", { class: `bar ${hit.kind}`, style: `width:${clamp(amount / largest, 0, 1) * 100}%` });
      const signed = difference === null ? "" : `${difference > 0 ? "+" : "−"}${number(Math.abs(difference))}`;
      const cells = [[stage, "dim"], [breakable(who), ""], [signed, "number dim"], [number(amount), "number"], [bar, ""]];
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

  const wordsOf = ({ hit, text }) => (hit ? `${describeHit(hit)}: ${amountOf(hit)}` : text);

  /** The last `shown` links that led to `last`, since a chain reaction can have thousands. */
  function causes(id, last, shown = LINKS) {
    const chain = [];
    for (let event = last; event; event = event.cause) chain.push(event);
    const link = (event) => {
      const choose = () => (event.hit || event.notice ? chooseEvent(event) : seek(event.time, { isPlaying: false }));
      return html("li", {}, lineToClick(event.clock, choose, breakable(wordsOf(event))));
    };
    const click = () => byId(id).replaceWith(causes(id, last, shown * 4));
    const more = chain.length > shown ? html("li", {}, html("button", { click }, counted(chain.length - shown, "earlier event"))) : null;
    return html("ol", { id, class: "chain" }, more, chain.slice(0, shown).reverse().map(link));
  }

  function accountOfHit(hit) {
    return [
      html("p", { id: "headline" }, breakable(`${describeHit(hit)} `), html("span", { class: hit.kind }, amountOf(hit))),
      hit.isFatal ? html("span", { class: "chip fatal" }, "killing blow") : null,
      hit.effect === null ? null : html("span", { class: "chip effect" }, hit.effect),
      hit.tags.map((tag) => html("span", { class: "chip tag" }, tag)),
      html("h2", {}, "Breakdown"),
      breakdown(hit),
    ];
  }

  /** Who and what did it, as far as that is known. */
  function blame({ kind, reason, by, event }) {
    if (kind === "refusal" || kind === "dead") return null;
    const known = [["By", by?.actor], ["With", by?.ability], ["Effect", by?.effect], ["Tag", by?.tag]].filter(([, name]) => name);
    if (known.length === 0) {
      if (by && reason === "cancelled") known.push(["By", "its own tree, the player or the game"]);
      if (event.cause && reason !== "failed") known.push(["After", wordsOf(event.cause)]);
    }
    if (known.length === 0) return html("p", { id: "blame" }, MEANINGS.get(reason) ?? null);
    const row = ([role, name]) => html("tr", {}, html("td", { class: "dim" }, role), html("td", {}, breakable(name)));
    return html("table", { id: "blame" }, known.map(row));
  }

  function accountOfOther({ text, notice }) {
    const hindrance = notice?.hindrance ? [html("h2", {}, "What stood in its way"), causes("hindrance", notice.hindrance)] : [];
    return [html("p", { id: "headline" }, breakable(text)), notice ? blame(notice) : null, ...hindrance];
  }

  function drawAccount() {
    const { event } = state;
    if (!event) {
      const advice = "Click a hit (◆), a refusal (⊘) or a bar with a red end, to see why it happened.";
      fill(byId("account"), html("h2", {}, "Why?"), dim(advice));
      return;
    }
    const heading = event.hit ? "Hit" : (HEADINGS[event.notice?.kind] ?? "Event");
    fill(
      byId("account"),
      html("h2", {}, `${heading} at `, html("time", {}, seconds(event.clock))),
      event.hit ? accountOfHit(event.hit) : accountOfOther(event),
      html("h2", {}, "Chain of causes"),
      causes("causes", event),
    );
    byId("hit").scrollTop = 0;
  }

  function drawNearby() {
    const latest = indexAt(followed, state.time, ({ time }) => time);
    // Lines that were replaced on every frame could not be clicked.
    if (listed?.latest === latest && listed.hit === state.hit && listed.followed === followed) return;
    listed = { latest, hit: state.hit, followed };
    const chosen = state.hit?.time === state.time ? followed.indexOf(state.hit) : -1;
    const first = clamp((chosen < 0 ? latest : chosen) - NEARBY + 1, 0, Math.max(0, followed.length - 2 * NEARBY));
    const line = (hit, place) => {
      const amount = html("span", { class: `number ${hit.cancelled ? "dim" : hit.kind}` }, amountOf(hit));
      const node = lineToClick(hit.event.clock, () => chooseEvent(hit.event), breakable(describeHit(hit)), amount);
      node.classList.toggle("later", first + place > latest);
      node.classList.toggle("chosen", hit === state.hit);
      return node;
    };
    fill(byId("nearby"), followed.length > 0 ? followed.slice(first, first + 2 * NEARBY).map(line) : dim("There are none."));
  }

  watch(["event"], drawAccount);
  watch(["actor"], () => {
    followed = hits.filter(isFollowed);
    if (IS_CROWD) byId("nearby-title").textContent = "Its hits near the cursor";
  });
  watch(["actor", "hit", "time"], drawNearby);
}
