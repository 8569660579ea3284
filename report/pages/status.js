"use strict";
const controls = document.getElementById("controls");
const ungrouped = document.getElementById("ungrouped");
const groups = [...document.querySelectorAll("tbody.group")];
const entries = [...document.querySelectorAll("tr.entry")].map((row) => ({
  row,
  group: row.parentElement,
  name: row.querySelector("summary code").textContent,
  text: row.textContent.toLowerCase(),
}));

// Entries that lack the figure come last, whichever way it sorts.
function order(key) {
  if (!key) return (a, b) => (a.name > b.name) - (a.name < b.name);
  const sign = key === "left" ? 1 : -1;
  const rank = ({ row }) => (key in row.dataset ? sign * row.dataset[key] : Number.MAX_VALUE);
  return (a, b) => rank(a) - rank(b);
}

function arrange() {
  const { sort, grouped } = controls.elements;
  for (const { row, group } of [...entries].sort(order(sort.value))) {
    (grouped.checked ? group : ungrouped).append(row);
  }
}

function filter() {
  const { words, show } = controls.elements;
  const wanted = words.value.toLowerCase().split(/\s+/);
  const counts = new Map();
  let shown = 0;
  for (const { row, text } of entries) {
    row.hidden = !wanted.every((word) => text.includes(word)) || (show.value !== "" && !(show.value in row.dataset));
    if (row.hidden) continue;
    counts.set(row.parentElement, (counts.get(row.parentElement) ?? 0) + 1);
    shown++;
  }
  for (const group of groups) {
    group.hidden = !counts.has(group);
    group.querySelector(".owner small").textContent = counts.get(group);
  }
  document.getElementById("shown").value = shown < entries.length ? `${shown} of ${entries.length} shown` : "";
  document.getElementById("nothing").hidden = shown > 0;
}

controls.addEventListener("submit", (event) => event.preventDefault());
controls.addEventListener("input", ({ target }) => {
  if (target.name === "sort" || target.name === "grouped") arrange();
  filter();
});
controls.hidden = false;
