// Opens a transcript's folded steps, steps from match to match, and gives actions their keys.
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

// Differences between two answers are marked too, and are no matches.
const matches = [...document.querySelectorAll("#matches ~ * mark:not(.answers.marked mark)")];
let current = -1;

function goTo(place) {
  if (!matches[place]) return;
  matches[current]?.removeAttribute("aria-current");
  current = place;
  matches[place].setAttribute("aria-current", "true");
  matches[place].closest("details")?.setAttribute("open", "");
  matches[place].scrollIntoView({ block: "center" });
  document.querySelector("#matches output").value = `${place + 1} of ${matches.length} on this page`;
}

for (const button of document.querySelectorAll("#matches button")) {
  const { step, further } = button.dataset;
  button.addEventListener("click", () => {
    if (matches[current + Number(step)]) goTo(current + Number(step));
    else if (further) location.assign(further);
  });
}

// A control with a data-key answers to that key: a field takes the focus, and all else is clicked.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, select")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".step")) target.querySelector("details")?.setAttribute("open", "");
  goTo(target ? matches.findIndex((mark) => target.contains(mark)) : 0);
}

// After the browser's own jump to the fragment.
addEventListener("load", reveal);
addEventListener("hashchange", reveal);
