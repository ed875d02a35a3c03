const [list] = all("#lanes");
const last = all(".lane").at(-1);
list.scrollTop = list.scrollHeight;
list.dispatchEvent(new Event("scroll"));
clickOn(last.querySelector(".track"));
seen.chosen = chosenActor();
seen.isInSight = last.getBoundingClientRect().bottom <= list.getBoundingClientRect().bottom + 1;
seen.hops = [..."nnnnnnpp"].map((key) => {
  press(key);
  return [chosenActor(), texts("#headline")[0]];
});

const picture = () => all("#map")[0].toDataURL();
const withFewNumbers = picture();
all("#show-numbers")[0].click();
seen.numbersCame = picture() !== withFewNumbers;
