// Conveniences for every page. Each page works without them.
"use strict";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

for (const event of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(event, () => (document.getElementById("trouble").hidden = false));
}
document.addEventListener("htmx:afterSwap", () => (document.getElementById("trouble").hidden = true));

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(target);
  }
  // <button data-copy="id"> copies that element's text.
  const copier = target.closest("[data-copy]");
  if (copier) {
    const source = document.getElementById(copier.dataset.copy);
    getSelection().selectAllChildren(source);
    await (navigator.clipboard?.writeText(source.textContent) ?? document.execCommand("copy"));
    copier.textContent = "Copied";
  }
  // <button data-dialog="id"> opens that dialog.
  const opener = target.closest("[data-dialog]");
  if (opener) document.getElementById(opener.dataset.dialog).showModal();
  // <input type="checkbox" data-all="name"> ticks every box of that name, but for [data-singly].
  if (target.dataset.all) {
    for (const box of document.getElementsByName(target.dataset.all)) {
      box.checked = target.checked && !("singly" in box.dataset);
    }
  }
});

for (const element of document.querySelectorAll("[data-scripted]")) element.hidden = false;

// An error has autofocus, which browsers ignore inside closed <details> and at an #anchor.
const fault = document.querySelector("[role=alert][autofocus]");
for (let box = fault; (box = box?.parentElement.closest("details")); ) box.open = true;
fault?.focus();
