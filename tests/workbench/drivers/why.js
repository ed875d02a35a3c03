const account = () => ({
  clock: texts("#clock")[0],
  actor: chosenActor(),
  blame: cells("#blame"),
  causes: texts("#causes li span"),
  hindrance: texts("#hindrance li span"),
});

// The page opens at the first case that failed.
seen.cases = texts("#case-choice option");
seen.opensAt = all("#case-choice")[0].selectedIndex;
seen.draw = texts("#result")[0];
clickOn(all("#problems .moment")[0]);
seen.failure = { clock: texts("#clock")[0], actor: chosenActor(), headline: texts("#headline")[0] };

choose("#case-choice", 2);
seen.rewind = texts("#ruler .rewind");
seen.undone = all(".undone").length;
seen.afterRewind = all("#problems .moment").map((line) => {
  clickOn(line);
  return [texts("#clock")[0], texts("#played")[0], chosenActor()];
});

choose("#case-choice", 0);
seen.winner = texts("#result")[0];
press("n");
seen.firstHit = [texts("#clock")[0], texts("#headline")[0]];
seen.cut = texts(".span.cut");
clickOn(all(".span.cut.ability")[0]);
seen.cancelled = account();
clickOn(all(".refusal")[0]);
seen.refused = account();
clickOn(all(".span.cut.effect")[0]);
seen.removed = account();
press(",");
seen.setbackBefore = texts("#clock")[0];

const [small, large, fatal] = all(".mark");
seen.sizesGrow = small.offsetWidth < large.offsetWidth && large.offsetWidth < fatal.offsetWidth;
clickOn(all(".mark.fatal")[0]);
seen.fatal = [texts("#headline")[0], texts(".chip.fatal")[0]];

const isTaken = (selector, key) => !all(selector)[0].dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
seen.taken = [isTaken("#zoom-in", " "), isTaken("#show-names", " "), isTaken("#speed", " "), isTaken("#speed", "End"), isTaken("body", "End")];

// Only the case that is shown hears a key, and at this rate a step is a fifth of a millisecond.
press("Home");
press("ArrowRight");
press("ArrowRight");
seen.afterTwoSteps = texts("#clock")[0];
