// The keyboard. A key only presses a control that is on the page, and shows that key.
"use strict";

const TYPED = "textarea, select, input:not([type=checkbox], [type=radio])";
const isShown = (element) => element.getClientRects().length > 0;
const shown = (selector, within = document) => [...within.querySelectorAll(selector)].filter(isShown);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches(TYPED);
  if (key === "Escape") {
    if (typing) target.blur();
    arm(null);
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
  }
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && typing && target.form) {
    event.preventDefault();
    if (!event.repeat) sender(target.form)?.click();
  }
  if (key === "Enter" && target.matches("[data-lookup]")) event.preventDefault();
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || modified || document.querySelector("dialog[open]")) return;

  const [control] = shown(`[data-key="${CSS.escape(key)}"]`);
  if (control) {
    event.preventDefault();
    if (!event.repeat) press(control);
  } else if (key === "j" || key === "k") {
    walk("[data-stop]", key === "j" ? 1 : -1);
  } else if (key === "J" || key === "K") {
    walk("[data-row]:not([type=radio]:not(:checked))", key === "J" ? 1 : -1);
  }
});

function walk(selector, step) {
  const stops = shown(selector);
  const next = stops.indexOf(document.activeElement) + step;
  stops[Math.min(Math.max(next, 0), stops.length - 1)]?.focus();
}

// A control with data-needs="id" first sends you to that field, if it is still to be filled in.
function press(control) {
  const needed = document.getElementById(control.dataset.needs);
  const isButton = control.matches("button");
  arm(null);
  if (control.matches("[data-editor] > summary")) return enter(control.parentElement.querySelector("textarea"));
  if (control.matches(TYPED)) return enter(control);
  if (!needed || !isButton || isFilled(needed)) control.click();
  if (needed && !isFilled(needed)) {
    if (isButton) arm(control);
    enter(needed);
  }
}

function enter(field) {
  field.closest("details")?.setAttribute("open", "");
  field.focus();
  if (field.matches("textarea")) field.setSelectionRange(field.value.length, field.value.length);
}

function isFilled(field) {
  return field.closest("[data-editor]") ? isEdited(field) : field.value.trim() !== "";
}

// Ctrl+Enter presses the button whose key led to the field, or else the primary one, and says which.
function sender(form) {
  return form.querySelector("[data-armed]") ?? form.querySelector("button.primary:enabled");
}

function arm(button) {
  for (const other of document.querySelectorAll("[data-armed]")) delete other.dataset.armed;
  if (button) button.dataset.armed = "";
  tell();
}

function tell() {
  for (const hint of document.querySelectorAll("[data-sends]")) {
    const { activeElement: field } = document;
    const form = hint.closest("form");
    const button = field.form === form && field.matches(TYPED) && sender(form);
    hint.textContent = button ? `Ctrl+Enter: ${button.textContent.trim()}` : "";
  }
}

document.addEventListener("focusin", ({ target }) => {
  const armed = document.querySelector("[data-armed]");
  if (armed && target.matches(TYPED) && target.id !== armed.dataset.needs) arm(null);
  tell();
});
document.addEventListener("focusout", () => setTimeout(tell));

// An edit stays in view for as long as it would be sent, and the button says that it would.
function isEdited(field) {
  return field.value.trim() !== field.form.elements.before.value.replaceAll("\r\n", "\n").trim();
}

for (const editor of document.querySelectorAll("[data-editor]")) {
  const field = editor.querySelector("textarea");
  const buttons = [...field.form.querySelectorAll("[data-if-edited]")].map((button) => [button, button.textContent]);
  const relabel = () => {
    for (const [button, label] of buttons) button.textContent = isEdited(field) ? button.dataset.ifEdited : label;
    editor.open ||= isEdited(field);
    tell();
  };
  field.addEventListener("input", relabel);
  editor.addEventListener("toggle", relabel);
  // A browser may put typed words back when one returns to the page.
  addEventListener("pageshow", relabel);
  editor.querySelector("[data-discard]").addEventListener("click", () => {
    field.value = field.form.elements.before.value;
    editor.open = false;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    editor.querySelector("summary").focus();
  });
}

// An item has two forms, and sending one would drop what is typed in the other. So would leaving.
let sending = null;
document.addEventListener("submit", ({ target }) => (sending = target));
addEventListener("beforeunload", (event) => {
  const fields = shown(".desk :is(textarea, [name=note])").filter((field) => field.form !== sending);
  const isTyped = (field) =>
    "returned" in field.dataset ? isEdited(field) : field.value.trim() !== field.defaultValue.trim();
  sending = null;
  if (fields.some(isTyped)) event.preventDefault();
});

// <output data-ticked="name"> counts the ticked boxes of that name, which may be off the screen.
for (const output of document.querySelectorAll("[data-ticked]")) {
  const boxes = [...document.getElementsByName(output.dataset.ticked)];
  const count = () => {
    const ticked = boxes.filter((box) => box.checked);
    output.value = `${ticked.length} of ${boxes.length} ticked`;
    const all = document.querySelector(`[data-all="${output.dataset.ticked}"]`);
    all.checked = ticked.length > 0 && boxes.every((box) => box.checked || "singly" in box.dataset);
  };
  document.addEventListener("change", count);
  count();
}
