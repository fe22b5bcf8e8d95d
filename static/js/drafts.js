// What someone has written outlasts a detour. It is kept in their tab, and nowhere else.
"use strict";

// A form that was turned away unread, as after signing out, is given back on the next page.
// Its tags go with the ones that they began from.
const WRITTEN = "textarea, select, input:not([type]), [type=text], [type=checkbox], [type=radio], [name=old_tags]";
// Empty while nobody is signed in, and missing on a page that cannot tell.
const { reader } = document.body.dataset;
const isBox = (field) => field.matches("[type=checkbox], [type=radio]");
const keyOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.id || field.name);
const here = () => location.pathname + location.search;

document.addEventListener("submit", ({ target: form }) => {
  const given = form.elements.offered?.value.trim();
  const texts = [...form.querySelectorAll("textarea, [name=note]")].map((field) => field.value.trim());
  const words = texts.filter((text) => text && text !== given).join("\n\n");
  // Ticks on the desk are about what was shown then, so they are made anew.
  const fields = [...form.querySelectorAll(WRITTEN)].filter((field) => !(isBox(field) && form.closest(".desk")));
  const values = Object.fromEntries(fields.map((field) => [keyOf(field), isBox(field) ? field.checked : field.value]));
  if (words) sessionStorage.unsent = JSON.stringify({ reader, page: here(), values, words });
});

function giveBack({ page, values, words }) {
  const notice = document.getElementById("unsent");
  notice.querySelector("pre").textContent = words;
  notice.hidden = false;
  for (const field of page === here() ? document.querySelectorAll(`main :is(${WRITTEN})`) : []) {
    if (!(keyOf(field) in values)) continue;
    field[isBox(field) ? "checked" : "value"] = values[keyOf(field)];
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

addEventListener("load", () => {
  const unsent = JSON.parse(sessionStorage.unsent ?? "null");
  delete sessionStorage.unsent;
  if (!unsent) return;
  if (reader === "") sessionStorage.unsent = JSON.stringify({ ...unsent, wasSignedOut: true });
  const isTurnedAway = unsent.wasSignedOut || document.querySelector("[data-turned-away]");
  if (isTurnedAway && unsent.reader === reader) giveBack(unsent);
});

// Premises are fetched as they are found, so the browser cannot put their ticks back. The address can.
document.addEventListener("change", ({ target }) => {
  if (target.name !== "derived_from") return;
  const url = new URL(location);
  url.searchParams.set("derived_from", "");
  for (const box of document.querySelectorAll("[name=derived_from]:checked")) {
    url.searchParams.append("derived_from", box.value);
  }
  history.replaceState(history.state, "", url);
});

// Back puts the desk's ticks as the reader left them, on lines that may have moved. Those that they
// did not touch are as the page now has them, and a warning is acknowledged anew.
const ticks = [...document.querySelectorAll(".desk :is([type=checkbox], [type=radio])[name]:not([name=acknowledge])")];
for (const box of ticks) box.checked = history.state?.ticks?.[keyOf(box)] ?? box.checked;
document.querySelector(".desk")?.addEventListener("change", () => {
  const touched = ticks.filter((box) => box.checked !== box.defaultChecked);
  const state = { ...history.state, ticks: Object.fromEntries(touched.map((box) => [keyOf(box), box.checked])) };
  history.replaceState(state, "");
});
