// The fight from above. The map is in hundredths of a unit, with y upward.
{
  const canvas = byId("map");
  const pen = canvas.getContext("2d");
  const SHAPE_COLORS = { green: "#5fd99a", red: "#ff7a70", blue: "#6aa9ff" };
  const NUMBER_LASTS = 900;
  const TRAIL_LASTS = 160;
  const HAS_SPACE = entities.some(({ path }) => path.length > 0);
  const extent = data.bounds ?? extentOfPaths();
  const camera = { x: (extent[0] + extent[2]) / 2, y: (extent[1] + extent[3]) / 2, zoom: 1 };
  /** Pixels to a hundredth of a unit. */
  let scale = 1;
  let [width, height, density] = [0, 0, 1];

  function extentOfPaths() {
    let [left, bottom, right, top] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { path, radius } of actors) {
      const margin = Math.max(100, radius * 8);
      for (const [, x, y] of path) {
        [left, right] = [Math.min(left, x - margin), Math.max(right, x + margin)];
        [bottom, top] = [Math.min(bottom, y - margin), Math.max(top, y + margin)];
      }
    }
    return left < right ? [left, bottom, right, top] : [-500, -500, 500, 500];
  }

  const toScreen = ({ x, y }) => [
    width / 2 + (x - camera.x) * scale,
    height / 2 - (y - camera.y) * scale,
  ];
  const toMap = ({ offsetX, offsetY }) => ({
    x: camera.x + (offsetX - width / 2) / scale,
    y: camera.y - (offsetY - height / 2) / scale,
  });
  const isShown = (entity) => level?.shows(entity) ?? true;
  const drawnRadius = (entity) => Math.max(entity.radius, (entity.kind === "actor" ? 5 : 3) / scale);

  /** Traces a figure as `figure.rs` writes it: a kind, a place, degrees, and two measures. */
  function trace([kind, x, y, degrees, length, breadth]) {
    pen.save();
    pen.translate(x, y);
    pen.rotate((degrees * Math.PI) / 180);
    pen.beginPath();
    if (kind === "box") {
      pen.rect(-length / 2, -breadth / 2, length, breadth);
    } else if (kind === "cone") {
      const half = (Math.min(breadth, 180) * Math.PI) / 180;
      if (breadth < 180) pen.moveTo(0, 0);
      pen.arc(0, 0, Math.max(0, length), -half, half);
    } else {
      const radius = breadth > 0 || length > 0 ? Math.max(0, breadth) : 2 / scale;
      pen.arc(0, 0, radius, Math.PI / 2, -Math.PI / 2);
      pen.arc(length, 0, radius, -Math.PI / 2, Math.PI / 2);
    }
    pen.closePath();
    pen.restore();
  }

  function paint(color, fillAlpha, strokeAlpha, pixels = 1) {
    pen.fillStyle = pen.strokeStyle = color;
    pen.lineWidth = pixels / scale;
    pen.globalAlpha = fillAlpha;
    pen.fill();
    pen.globalAlpha = strokeAlpha;
    pen.stroke();
    pen.globalAlpha = 1;
  }

  const traceCircle = ({ x, y }, radius) => trace(["round", x, y, 0, 0, radius]);

  function traceLines(...lines) {
    pen.beginPath();
    for (const [from, to] of lines) {
      pen.moveTo(from.x, from.y);
      pen.lineTo(to.x, to.y);
    }
  }

  function drawGround() {
    const [near, far] = [toMap({ offsetX: 0, offsetY: height }), toMap({ offsetX: width, offsetY: 0 })];
    const [left, bottom, right, top] = data.bounds ?? [near.x, near.y, far.x, far.y];
    pen.beginPath();
    pen.rect(left, bottom, right - left, top - bottom);
    paint("#141a24", 1, 0);
    if (data.bounds) paint("#56637a", 0, 1, 2);
    const cell = ticks(0, 400 / scale, 16)[1];
    const lines = [];
    for (let x = Math.ceil(Math.max(left, near.x) / cell) * cell; x < Math.min(right, far.x); x += cell) {
      lines.push([{ x, y: bottom }, { x, y: top }]);
    }
    for (let y = Math.ceil(Math.max(bottom, near.y) / cell) * cell; y < Math.min(top, far.y); y += cell) {
      lines.push([{ x: left, y }, { x: right, y }]);
    }
    traceLines(...lines);
    paint("#ffffff", 0, 0.05);
    byId("scale").textContent = `grid: ${number(cell / 100)}`;
    level?.draw(pen, scale);
    for (const [figure, isSolid] of data.obstacles) {
      trace(figure);
      paint("#56637a", isSolid ? 0.7 : 0.2, 1);
    }
  }

  function drawArea({ entity, pose }) {
    const figure = valueAt(entity.areas, state.time);
    if (!figure) return;
    pen.save();
    pen.translate(pose.x, pose.y);
    pen.rotate(pose.angle);
    trace(figure);
    if (entity.kind === "actor") pen.setLineDash([5 / scale, 4 / scale]);
    paint(entity.color, 0.13, 0.7, 1.5);
    pen.restore();
  }

  function drawProjectile({ entity, pose }) {
    traceLines([poseAt(entity, state.time - TRAIL_LASTS), pose]);
    paint(entity.color, 0, 0.35, drawnRadius(entity) * scale);
    traceCircle(pose, drawnRadius(entity));
    paint(entity.color, 1, 0);
    paint("#ffffff", 0.35, 0.9);
  }

  function drawActor({ entity, pose }) {
    const [radius, dead] = [drawnRadius(entity), isDead(entity, state.time)];
    if (entity === state.actor) {
      traceCircle(pose, radius + 4 / scale);
      paint("#ffd166", 0, 0.9, 1.5);
    }
    traceCircle(pose, radius);
    paint(colorAt(entity, state.time), dead ? 0.08 : 0.9, dead ? 0.45 : 1);
    if (dead) return;
    trace(["cone", pose.x, pose.y, (pose.angle * 180) / Math.PI, radius, 28]);
    paint("#ffffff", 0.85, 0);
  }

  /** An actor on another floor of a level. */
  function drawElsewhere({ entity, pose }) {
    traceCircle(pose, drawnRadius(entity));
    paint(colorAt(entity, state.time), 0, 0.45);
  }

  function write(text, x, y, color, font) {
    Object.assign(pen, { font: `${font} system-ui, sans-serif`, textAlign: "center", lineJoin: "round", lineWidth: 3 });
    Object.assign(pen, { strokeStyle: "#0a0d12", fillStyle: color });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  function labelActor({ entity, pose }) {
    if (isDead(entity, state.time)) return;
    const [[x, y], reach] = [toScreen(pose), drawnRadius(entity) * scale + 7];
    const [health, full] = [healthOf(entity), valueAt(entity.fullHealth, state.time)];
    if (health && full > 0) {
      const half = clamp(reach - 4, 8, 24);
      pen.fillStyle = "#05070a";
      pen.fillRect(x - half - 1, y - reach - 5, 2 * half + 2, 5);
      pen.fillStyle = colorAt(entity, state.time);
      pen.fillRect(x - half, y - reach - 4, 2 * half * clamp(valueAt(health.points, state.time) / full, 0, 1), 3);
    }
    if (byId("show-names").checked || entity === state.actor) write(entity.name, x, y + reach + 10, "#e4e9f1", "11px");
  }

  /**
   * Amounts rise from the victims. One that would cover another is left out: the chosen hit goes first, and then the newest.
   * Unless all are asked for, only the chosen actor's are shown, and each moves clear of the bodies, on a line from its victim.
   */
  function labelHits(bodies) {
    const showsAll = byId("show-numbers").checked;
    const isWanted = (hit) => showsAll || hit === state.hit || hit.victim === state.actor || hit.attacker === state.actor;
    const recent = hits.slice(hitIndexAt(state.time - NUMBER_LASTS) + 1, hitIndexAt(state.time) + 1).filter(isWanted).reverse();
    const places = showsAll ? [] : bodies.map(({ pose }) => toScreen(pose));
    const taken = [];
    for (const hit of recent.sort((a, b) => Number(b === state.hit) - Number(a === state.hit))) {
      const pose = poseAt(hit.victim, hit.time);
      if (!pose || !isShown(hit.victim)) continue;
      const [[victimX, victimY], age] = [toScreen(pose), (state.time - hit.time) / NUMBER_LASTS];
      const reach = amountOf(hit).length * 4.5;
      const y = victimY - drawnRadius(hit.victim) * scale - 17 - age * 40;
      let x = victimX;
      while (places.some(([bodyX, bodyY]) => Math.abs(bodyX - x) < reach + 12 && Math.abs(bodyY - y + 5) < 18)) x += 6;
      if (taken.some((other) => Math.abs(other.x - x) < other.reach + reach && Math.abs(other.y - y) < 13)) continue;
      taken.push({ x, y, reach });
      pen.globalAlpha = 1 - age ** 3;
      if (x !== victimX) {
        traceLines([{ x: victimX, y: victimY }, { x: x - reach, y }]);
        Object.assign(pen, { strokeStyle: "#c4ccda", lineWidth: 1 }).stroke();
      }
      write(amountOf(hit), x, y, hit.cancelled ? "#c4ccda" : SHAPE_COLORS[hit.kind === "heal" ? "green" : "red"], "bold 13px");
    }
    pen.globalAlpha = 1;
  }

  function placed() {
    const present = entities.filter((entity) => entity.from <= state.time && state.time <= entity.to && entity.path.length > 0);
    return present.map((entity) => ({ entity, pose: poseAt(entity, state.time) }));
  }

  function resize() {
    [width, height, density] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    [canvas.width, canvas.height] = [width * density, height * density];
    draw();
  }

  function draw() {
    if (width === 0 || height === 0) return;
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, width, height);
    scale = 0.9 * camera.zoom * Math.min(width / (extent[2] - extent[0]), height / (extent[3] - extent[1]));
    const [x, y] = toScreen({ x: 0, y: 0 });
    pen.setTransform(scale * density, 0, 0, -scale * density, x * density, y * density);
    drawGround();
    const all = placed().filter(({ entity }) => isShown(entity));
    placed().filter(({ entity }) => entity.kind === "actor" && !isShown(entity)).forEach(drawElsewhere);
    const bodies = all.filter(({ entity }) => entity.kind === "actor");
    all.forEach(drawArea);
    for (const shape of byId("show-shapes").checked ? shapes : []) {
      if (shape.from > state.time) break;
      if (shape.to < state.time) continue;
      const freshness = 1 - (0.8 * (state.time - shape.from)) / (shape.to - shape.from || 1);
      trace(shape.figure);
      // Senses reach across the map, and would tint all of it.
      const isWide = Math.max(...shape.figure.slice(4)) * scale > height / 3;
      paint(SHAPE_COLORS[shape.color], isWide ? 0 : 0.07 * freshness, (isWide ? 0.35 : 0.75) * freshness);
    }
    bodies.forEach(drawActor);
    all.filter(({ entity }) => entity.kind === "projectile").forEach(drawProjectile);
    pen.setTransform(density, 0, 0, density, 0, 0);
    bodies.forEach(labelActor);
    labelHits(bodies);
    if (!HAS_SPACE) write("Nobody here has a position.", width / 2, height / 2, "#94a0b4", "13px");
  }

  canvas.addEventListener("pointerdown", (press) => {
    const point = toMap(press);
    const gap = ({ entity, pose }) => Math.hypot(pose.x - point.x, pose.y - point.y) - drawnRadius(entity);
    const [nearest] = placed().filter(({ entity }) => entity.kind === "actor").sort((a, b) => gap(a) - gap(b));
    if (nearest && gap(nearest) < 8 / scale) change({ actor: nearest.entity });
    const start = { ...camera };
    whileDragging(({ clientX, clientY }) => {
      camera.x = start.x - (clientX - press.clientX) / scale;
      camera.y = start.y + (clientY - press.clientY) / scale;
      draw();
    });
  });
  canvas.addEventListener("wheel", (wheel) => {
    wheel.preventDefault();
    const [point, before] = [toMap(wheel), camera.zoom];
    camera.zoom = clamp(before * (wheel.deltaY < 0 ? 1.15 : 1 / 1.15), 0.25, 64);
    camera.x = point.x + ((camera.x - point.x) * before) / camera.zoom;
    camera.y = point.y + ((camera.y - point.y) * before) / camera.zoom;
    draw();
  });
  byId("show-names").checked = !IS_CROWD;
  byId("show-numbers").checked = !IS_CROWD;
  byId("layers").addEventListener("change", draw);
  onResize(canvas, resize);
  resize();
  watch(["time", "actor", "hit"], draw);
}
