// Draws the page. With several cases, it draws it afresh for each one that is chosen.
{
  const cases = report.cases ?? [report];
  const blank = byId("page").cloneNode(true);
  const hasFailed = ({ failures }) => failures?.length > 0;

  function caseChoice(chosen) {
    const options = cases.map((it) => html("option", {}, `${hasFailed(it) ? "✗" : "✓"} ${it.case}`));
    const choice = html("select", { id: "case-choice", "aria-label": "Case" }, options);
    choice.selectedIndex = chosen;
    choice.addEventListener("change", () => {
      showCase(choice.selectedIndex);
      byId("case-choice").focus();
    });
    return choice;
  }

  function showCase(index) {
    leaving.abort();
    leaving = new AbortController();
    data = cases[index];
    byId("page").replaceWith(blank.cloneNode(true));
    drawPage();
    if (cases.length === 1) return;
    const failed = cases.filter(hasFailed).length;
    byId("title").textContent = titleOf(data.title, null);
    byId("title").after(caseChoice(index), dim(`${failed} of ${cases.length} cases failed`));
  }

  showCase(Math.max(0, cases.findIndex(hasFailed)));
}
