const heading = (text) => all("#abilities th button").find((button) => button.textContent === text);
const column = (index) => all("#abilities tr").slice(1, -1).map((row) => row.children[index].textContent);

seen.headings = texts("#abilities th");
seen.asWritten = texts("#as-written");
const [even] = all("#sweep-plot line.even");
const [plot] = all("#sweep-plot .column");
seen.evenAt = (even.y1.baseVal.value - plot.y.baseVal.value) / plot.height.baseVal.value;
seen.evenGauges = all("#rates .even").length === all("#rates tr").length;

heading("Damage").click();
seen.largestFirst = column(5).map(Number);
heading("Damage").click();
seen.smallestFirst = column(5).map(Number);
seen.total = Number(all("#abilities .total td")[5].textContent);
all("#together")[0].click();
seen.together = [column(0), column(1), column(5).map(Number)];
