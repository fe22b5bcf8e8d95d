// What someone has written outlasts a detour. It is kept in their tab, and nowhere else.
"use strict";

// A form that was turned away unread, as after signing out, is filled in again when it is next shown.
const WRITTEN = "textarea, select, input:not([type]), [type=text], [type=checkbox], [type=radio]";
const isBox = (field) => field.matches("[type=checkbox], [type=radio]");
const keyOf = (field) => (isBox(field) ? `${field.name}=${field.value}` : field.id || field.name);

document.addEventListener("submit", ({ target: form }) => {
  if (form.matches("[data-signs-out]")) delete sessionStorage.unsent;
  const given = form.elements.before?.value.trim();
  const texts = [...form.querySelectorAll("textarea")].filter(({ value }) => !["", given].includes(value.trim()));
  if (!texts.length) return;
  // Ticks on the desk are about what was shown then, so they are made anew.
  const fields = [...form.querySelectorAll(WRITTEN)].filter((field) => !(isBox(field) && form.closest(".desk")));
  const values = Object.fromEntries(fields.map((field) => [keyOf(field), isBox(field) ? field.checked : field.value]));
  const words = texts.map((field) => field.value).join("\n\n");
  sessionStorage.unsent = JSON.stringify({ page: location.pathname, values, words });
});

const unsent = JSON.parse(sessionStorage.unsent ?? "null");
if (unsent && document.querySelector("[data-turned-away]")) {
  sessionStorage.unsent = JSON.stringify({ ...unsent, wasTurnedAway: true });
  for (const place of document.querySelectorAll("[data-unsent]")) {
    place.hidden = false;
    place.querySelector("pre").textContent = unsent.words;
  }
} else if (unsent?.wasTurnedAway && unsent.page === location.pathname) {
  delete sessionStorage.unsent;
  for (const field of document.querySelectorAll(`main :is(${WRITTEN})`)) {
    const value = unsent.values[keyOf(field)];
    if (value !== undefined) field[isBox(field) ? "checked" : "value"] = value;
  }
  document.getElementById("unsent").hidden = false;
} else if (!unsent?.wasTurnedAway) {
  delete sessionStorage.unsent;
}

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
