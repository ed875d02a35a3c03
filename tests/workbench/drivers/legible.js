function luminance(color) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = color.match(/[\d.]+/g).map((value) => linear(value / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(node) {
  let [behind, opacity] = [node, 1];
  for (let at = node; at; at = at.parentElement) opacity *= getComputedStyle(at).opacity;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
  const [text, ground] = [getComputedStyle(node).color, getComputedStyle(behind).backgroundColor].map(luminance);
  return opacity * (Math.max(text, ground) + 0.05) / (Math.min(text, ground) + 0.05);
}

// Choosing a hit draws the lanes again, so each mark is looked up afresh.
seen.marks = 0;
seen.wrongMarks = [];
for (const lane of all(".lane")) {
  lane.scrollIntoView();
  all("#lanes")[0].dispatchEvent(new Event("scroll"));
  for (let index = 0; index < lane.querySelectorAll(".mark").length; index++) {
    const mark = () => lane.querySelectorAll(".mark")[index];
    const { title } = mark();
    clickOn(mark());
    seen.marks++;
    if (!mark().matches(".chosen") || !title.startsWith(texts("#clock")[0])) seen.wrongMarks.push(title);
  }
}

seen.labels = 0;
seen.cutLabels = [];
seen.faint = [];
for (const key of ["-", "+", "+", "+"]) {
  press(key);
  const labelled = all(".span").filter((bar) => bar.textContent !== "");
  const isCut = (bar) => bar.textContent !== bar.title.split("\n")[0] || bar.scrollWidth > bar.clientWidth + 1;
  seen.labels += labelled.length;
  seen.cutLabels.push(...labelled.filter(isCut).map((bar) => bar.title));
  const hasText = (node) => [...node.childNodes].some((child) => child instanceof Text && child.data.trim() !== "");
  seen.faint.push(...all("#page *").filter((node) => hasText(node) && contrast(node) < 4.5).map((node) => node.textContent));
}
