const moment = () => ({
  clock: texts("#clock")[0],
  tree: texts("#tree li"),
  now: texts("#now .chip"),
  values: texts(".chart output"),
});
const picture = () => all("#map")[0].toDataURL();

seen.lanes = texts(".lane .name");
seen.problems = texts("#problems .moment");
scrubTo(250);
seen.archerDrawing = moment();
const before = picture();
scrubTo(750);
seen.archerResting = moment();
seen.mapMoved = picture() !== before;
const withShapes = picture();
press("d");
seen.shapesWent = picture() !== withShapes;

clickOn(all(".lane .name")[1]);
seen.knightBefore = moment();
clickOn(all(".lane")[1].querySelector(".mark"));
seen.knightAfter = moment();
seen.headline = texts("#headline")[0];
seen.breakdown = cells("#breakdown");
seen.causes = texts("#causes li span");
seen.bars = texts(".span, .beside");

press("n");
seen.nextCauses = texts("#causes li span");
press("Home");
press("ArrowRight");
seen.afterAStep = moment().clock;
press("ArrowRight", { shiftKey: true });
seen.afterASecond = moment().clock;
press(" ");
seen.playButton = texts("#play")[0];
press(" ");
