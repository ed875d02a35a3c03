// A level, one floor at a time. `floors.rs` writes what this reads. It is null in a flat arena.
const level = data.level && (() => {
  const { radius } = data.level;
  const links = rows(data.level.links, 6, 0);
  for (const [index, flat] of data.level.visits) entities[index].floors = rows(flat, 2, 1);

  const floors = data.level.floors.map(({ height, ground, walls }) => {
    // Ground is lighter the higher it is above its floor, which shows ramps and stairs.
    const shades = new Map();
    for (const [left, bottom, right, top, z] of rows(ground, 5, 0)) {
      const shade = clamp(Math.round((z - height) / radius), -3, 8);
      if (!shades.has(shade)) shades.set(shade, new Path2D());
      // The mesh holds where a center may be, and the floor reaches a radius farther.
      shades.get(shade).rect(left - radius, bottom - radius, right - left + 2 * radius, top - bottom + 2 * radius);
    }
    const outline = new Path2D();
    for (const [fromX, fromY, toX, toY] of rows(walls, 4, 0)) {
      outline.moveTo(fromX, fromY);
      outline.lineTo(toX, toY);
    }
    return { height, shades: [...shades].sort(([a], [b]) => a - b), outline };
  });

  const options = floors.map(({ height }, index) => html("option", { value: index }, `Floor ${index + 1}, at ${number(height / 100)}`));
  const choice = html("select", { id: "floor-choice", style: "padding: 0 4px", "aria-label": "Floor" }, html("option", { value: "" }, "The actor's floor"), options);
  const caption = html("output", { id: "floor-shown", class: "dim" });
  byId("layers").append(choice, caption);

  const floorOf = (entity) => valueAt(entity?.floors ?? [], state.time) ?? entity?.floors?.[0][1];
  const shown = () => (choice.value === "" ? (floorOf(state.actor) ?? 0) : Number(choice.value));

  function draw(pen, scale) {
    const index = shown();
    caption.textContent = `${index + 1} of ${floors.length}`;
    pen.fillStyle = "#1a212d";
    for (const [, path] of floors.slice(0, index).flatMap(({ shades }) => shades)) pen.fill(path);
    for (const [shade, path] of floors[index].shades) {
      pen.fillStyle = `hsl(218 22% ${24 + 2.5 * shade}%)`;
      pen.fill(path);
    }
    Object.assign(pen, { strokeStyle: "#93a1b9", lineWidth: 1.5 / scale });
    pen.stroke(floors[index].outline);

    pen.beginPath();
    for (const [fromX, fromY, fromFloor, toX, toY, toFloor] of links) {
      if (fromFloor !== index && toFloor !== index) continue;
      pen.moveTo(fromX, fromY);
      pen.lineTo(toX, toY);
      pen.rect(toX - 1 / scale, toY - 1 / scale, 2 / scale, 2 / scale);
    }
    Object.assign(pen, { strokeStyle: "#e8d26a88", lineWidth: 1 / scale });
    pen.stroke();
  }

  /** One that came and went within a step has no floor, and shows on all. */
  const shows = (entity) => (floorOf(entity) ?? shown()) === shown();
  return { draw, shows };
})();
