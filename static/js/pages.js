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

// An element with data-key="x" is pressed, or focused, by that key. j and k walk [data-stop] links.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (event.key === "Escape") {
    if (typing) event.target.blur();
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form) {
    // Where a form can decide either way, only the key that was pressed first says which.
    const form = event.target.form;
    const decides = form.querySelector("[data-needs]");
    form.querySelector(decides ? `[data-key="${form.dataset.armed}"]` : "button.primary")?.click();
    event.preventDefault();
  }
  if (event.key === "Enter" && event.target.matches("[data-lookup]")) event.preventDefault();
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || modified || document.querySelector("dialog[open]")) return;

  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (control && !event.repeat) {
    event.preventDefault();
    press(control);
  } else if (event.key === "j" || event.key === "k") {
    const stops = [...document.querySelectorAll("[data-stop]")];
    const next = stops.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1);
    stops[Math.min(Math.max(next, 0), stops.length - 1)]?.focus();
  }
});

// A button with data-needs="id" first sends you to that field if it is empty; Ctrl+Enter finishes.
function press(control) {
  const needed = document.getElementById(control.dataset.needs);
  if (needed && !needed.value.trim()) {
    needed.form.dataset.armed = control.dataset.key;
    needed.placeholder = `Say why, then press Ctrl+Enter to ${control.value}`;
    needed.focus();
  } else if (control.matches("input:not([type=checkbox], [type=radio]), textarea")) {
    control.focus();
  } else {
    control.click();
  }
}

for (const element of document.querySelectorAll("[data-scripted]")) element.hidden = false;
