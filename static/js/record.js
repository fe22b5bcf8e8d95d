// Ticks go along with every search, filter and page, so that entries found apart can be merged.
"use strict";

function withTicks(address) {
  const url = new URL(address);
  url.searchParams.delete("entries");
  for (const box of document.querySelectorAll("[name=entries]:checked")) {
    url.searchParams.append("entries", box.value);
  }
  return url;
}

function keepTicks() {
  history.replaceState(history.state, "", withTicks(location.href));
  for (const link of document.querySelectorAll("#results a[href^='?']")) {
    const { search, hash } = withTicks(link.href);
    link.setAttribute("href", (search || "?") + hash);
  }
}

// The contents stand open where they have a column of their own.
function openContents() {
  const contents = document.querySelector(".contents details");
  if (contents) contents.open = matchMedia("(width > 52rem)").matches;
}

document.addEventListener("change", ({ target }) => target.name === "entries" && keepTicks());
document.addEventListener("htmx:afterSettle", keepTicks);
document.addEventListener("htmx:afterSwap", openContents);
keepTicks();
openContents();
