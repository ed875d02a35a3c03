seen.asWritten = cells("#rates");
seen.lines = all("#sweep-plot polyline").length;
seen.bins = all("#histogram rect").length;
clickOn(all("#sweep-plot .column")[0]);
seen.chosen = all("#point")[0].selectedOptions[0].textContent;
seen.atTheStart = cells("#rates");
seen.abilities = cells("#abilities");
