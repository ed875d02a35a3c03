// The table of abilities, which can be sorted by any column and added up across actors.

const ABILITY_TOTALS = ["uses", "hits", "damage", "healing"];
const abilityName = ({ ability, effect }) => ability ?? (effect === null ? "no ability" : `effect ${effect}`);
const perUse = ({ damage, uses }) => (uses > 0 ? damage / uses : 0);

/** `of` gives what a column is sorted by. */
const ABILITY_COLUMNS = [
  { heading: "Actor", isText: true, of: ({ actor }) => actor ?? "" },
  { heading: "Ability", isText: true, of: abilityName },
  { heading: "Uses", of: ({ uses }) => uses },
  { heading: "Hits", of: ({ hits }) => hits },
  { heading: "Damage and healing, to scale", isBar: true, of: ({ damage, healing }) => damage + healing },
  { heading: "Damage", of: ({ damage }) => damage },
  { heading: "Per use", of: perUse },
  { heading: "Healing", of: ({ healing }) => healing },
];
const sorting = { column: null, isDescending: false };

const addedUp = (rows) => Object.fromEntries(ABILITY_TOTALS.map((field) => [field, rows.reduce((sum, row) => sum + row[field], 0)]));

/** One row for each ability, whoever used it. */
function byAbility(rows) {
  const groups = new Map();
  for (const row of rows) {
    const key = JSON.stringify([row.ability, row.effect]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups.values()].map((group) => (
    { ...group[0], ...addedUp(group), actor: group.length > 1 ? counted(group.length, "actor") : group[0].actor }
  ));
}

function sorted(rows) {
  const { column, isDescending } = sorting;
  if (column === null) return rows;
  const compare = (a, b) => (column.isText ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  return rows.toSorted((a, b) => compare(column.of(a), column.of(b)) * (isDescending ? -1 : 1));
}

function abilityHeading(column, index, redraw) {
  const click = () => {
    // Names start from A, and numbers from the largest.
    sorting.isDescending = sorting.column === column ? !sorting.isDescending : !column.isText;
    sorting.column = column;
    redraw();
    byId("abilities").querySelectorAll("th button")[index].focus();
  };
  const direction = sorting.isDescending ? "descending" : "ascending";
  const attributes = { class: column.isText || column.isBar ? "" : "number", "aria-sort": sorting.column === column ? direction : "none" };
  return html("th", attributes, html("button", { click }, column.heading));
}

function drawAbilities(batch) {
  const rows = sorted(byId("together").checked ? byAbility(batch.abilities) : batch.abilities);
  const most = rows.reduce((largest, { damage, healing }) => Math.max(largest, damage, healing), 0);
  const figure = (value) => html("td", { class: "number" }, value > 0 ? number(value) : "–");
  const mean = (total) => figure(total / batch.runs);
  const bar = (amount, kind) => (amount > 0 ? html("div", { class: `bar ${kind}`, style: `width:${(amount / most) * 100}%` }) : null);
  const line = (row) => html(
    "tr",
    {},
    html("td", {}, row.actor ?? dim("nobody")),
    html("td", { class: row.ability === null ? "dim" : "" }, breakable(abilityName(row))),
    [mean(row.uses), mean(row.hits), html("td", {}, bar(row.damage, "damage"), bar(row.healing, "heal"))],
    [mean(row.damage), figure(perUse(row)), mean(row.healing)],
  );
  const all = addedUp(rows);
  const totals = [mean(all.uses), mean(all.hits), html("td"), mean(all.damage), html("td"), mean(all.healing)];
  fill(
    byId("abilities"),
    html("tr", {}, ABILITY_COLUMNS.map((column, index) => abilityHeading(column, index, () => drawAbilities(batch)))),
    rows.map(line),
    html("tr", { class: "total" }, html("td", {}, "Total"), html("td"), totals),
  );
}
