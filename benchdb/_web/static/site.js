// Leaves empty fields out of the address that people share.
for (const form of document.forms) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) {
      if (value === "" && name !== "variant") formData.delete(name);
    }
  });
}

// Going back must show the filters of the page, and not those typed just before leaving it.
addEventListener("pageshow", (event) => event.persisted && [...document.forms].forEach((form) => form.reset()));

// The browser leaves a cell where it is if any part of it shows.
document.querySelector("#heat-map")?.addEventListener("focusin", ({ target }) => {
  if (target.matches("a:focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

const openMenus = () => document.querySelectorAll(".menu[open]");
document.addEventListener("click", (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  for (const menu of event.key === "Escape" ? openMenus() : []) {
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
});
