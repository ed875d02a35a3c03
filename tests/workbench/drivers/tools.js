// Runs before a page's own scripts. A driver uses the page as a reader would, and notes what it shows in `seen`.
const seen = { errors: [] };
addEventListener("error", ({ message }) => seen.errors.push(message));
addEventListener("securitypolicyviolation", ({ blockedURI }) => seen.errors.push(`asked for ${blockedURI}`));

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const cells = (table) => all(`${table} tr`).map((row) => [...row.children].map((cell) => cell.textContent).filter(Boolean));
const press = (key, more = {}) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, ...more }));

/** Clicks whatever is on top at the middle of `node`. */
function clickOn(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  document.elementFromPoint(x + width / 2, y + height / 2).dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

const chosenActor = () => texts(".lane.chosen .name")[0];

function choose(selector, index) {
  const [choice] = all(selector);
  choice.selectedIndex = index;
  choice.dispatchEvent(new Event("change"));
}

function scrubTo(milliseconds) {
  const [scrubber] = all("#scrubber");
  scrubber.value = milliseconds;
  scrubber.dispatchEvent(new Event("input"));
}

function drive(driver) {
  addEventListener("load", async () => {
    await driver().catch((error) => seen.errors.push(`${error}\n${error.stack}`));
    seen.smuggled = all("img").length + Number("smuggled" in window);
    seen.browser = navigator.userAgent;
    const textContent = JSON.stringify(seen).replaceAll("<", "\\u003c");
    document.body.append(Object.assign(document.createElement("script"), { id: "seen", type: "application/json", textContent }));
    // Only Firefox has this.
    window.dump?.(`\nseen ${textContent}\n`);
  });
}
