// Opens a transcript's folded steps, and brings a search's match into view.
"use strict";

for (const button of document.querySelectorAll(".open-all")) {
  const folds = [...button.closest("section").querySelectorAll("details")];
  const allOpen = () => folds.every((fold) => fold.open);
  const label = () => (button.textContent = allOpen() ? "Close all" : "Open all");
  button.hidden = allOpen();
  button.addEventListener("click", () => {
    const open = !allOpen();
    for (const fold of folds) fold.open = open;
  });
  for (const fold of folds) fold.addEventListener("toggle", label);
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".step")) target.querySelector("details")?.setAttribute("open", "");
  target?.querySelector("mark")?.scrollIntoView({ block: "center" });
}

// After the browser's own jump to the fragment.
addEventListener("load", reveal);
addEventListener("hashchange", reveal);
