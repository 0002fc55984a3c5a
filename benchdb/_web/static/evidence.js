// Opens a transcript's folded steps, and brings marked text into view.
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

for (const box of document.querySelectorAll(".step .long")) {
  const mark = box.querySelector("mark");
  if (!mark) continue;
  const below = mark.getBoundingClientRect().top - box.getBoundingClientRect().top;
  box.scrollTop += below - box.clientHeight / 3;
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".step")) target.querySelector("details")?.setAttribute("open", "");
  const further = target?.id === "criteria" ? document.querySelector("#judgements mark") : null;
  (target?.querySelector("mark") ?? further)?.scrollIntoView({ block: "center" });
}

// After the browser's own jump to the fragment.
addEventListener("load", reveal);
addEventListener("hashchange", reveal);
