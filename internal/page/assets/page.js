"use strict";
document.documentElement.classList.add("scripted");

// The style sheet shows this many rows of a list that is not "whole".
const shownAtFirst = 100;
const collator = new Intl.Collator(undefined, { numeric: true });

// sortKey returns a cell's words or its number, or null if it is empty.
function sortKey(cell, words) {
  if (words) return cell.textContent.trim() || null;
  const text = (cell.firstChild?.textContent ?? "").replaceAll(",", "").replace("−", "-").replace("∞", "Infinity");
  const number = parseFloat(text);
  return Number.isNaN(number) ? null : number;
}

// A card's markup waits in a noscript element, which costs nothing to parse, until it is shown.
function unpack(card) {
  const packed = card?.querySelector(":scope > noscript");
  if (packed) card.innerHTML = packed.textContent;
}

// enliven lets a table sort and filter, and its gallery follow it.
function enliven(listing) {
  const body = listing.querySelector("tbody");
  const gallery = listing.id ? document.querySelector(`.gallery[data-table="${listing.id}"]`) : null;
  const entries = [...body.rows].map((row, n) => ({ row, card: gallery && document.getElementById(`item-${n + 1}`) }));
  const [search, flaggedOnly] = listing.querySelectorAll(".controls input");
  const searched = listing.querySelector(".words") ? ".words" : "td";
  const count = listing.querySelector("output");
  const showAll = listing.querySelector(".controls button");

  function matches(entry, terms) {
    if (flaggedOnly?.checked && !entry.row.querySelector(".flag")) return false;
    entry.words ??= [...entry.row.querySelectorAll(searched)].map((cell) => cell.textContent).join(" ").toLowerCase();
    return terms.every((term) => entry.words.includes(term));
  }

  function show(matching) {
    const whole = listing.classList.contains("whole");
    [...(gallery?.children ?? [])].slice(0, whole ? Infinity : shownAtFirst).forEach(unpack);
    if (!count) return;
    showAll.hidden = matching <= shownAtFirst || whole;
    const rows = matching < entries.length ? `${matching} of ${entries.length} rows` : `${matching} rows`;
    count.value = showAll.hidden ? rows : `${rows}; the screen shows the first ${shownAtFirst}`;
  }

  function update() {
    const terms = search?.value.toLowerCase().split(/\s+/) ?? [];
    const matching = entries.filter((entry) => matches(entry, terms));
    body.replaceChildren(...matching.map((entry) => entry.row));
    gallery?.replaceChildren(...matching.map((entry) => entry.card).filter(Boolean));
    show(matching.length);
  }

  function sortBy(header) {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    const words = header.classList.contains("words");
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    for (const entry of entries) entry.key = sortKey(entry.row.cells[header.cellIndex], words);
    entries.sort(({ key: a }, { key: b }) => {
      if (a === null || b === null) return (a === null) - (b === null);
      return direction * (words ? collator.compare(a, b) : (a > b) - (a < b));
    });
    update();
  }

  for (const header of listing.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
  show(entries.length);
  if (!search) return;
  flaggedOnly.parentElement.hidden = !body.querySelector(".flag");
  listing.addEventListener("input", update);
  showAll.addEventListener("click", () => {
    listing.classList.add("whole");
    gallery?.classList.add("whole");
    update();
  });
  // A link to an item that the filter hides clears the filter.
  document.addEventListener("click", ({ target }) => {
    if (!gallery || !target.hash?.startsWith("#item-") || document.querySelector(target.hash)) return;
    search.value = "";
    flaggedOnly.checked = false;
    update();
  });
}

const unpackTarget = () => unpack(document.getElementById(location.hash.slice(1)));
addEventListener("hashchange", unpackTarget);
addEventListener("beforeprint", () => document.querySelectorAll(".gallery article").forEach(unpack));
addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".listing").forEach(enliven);
  unpackTarget();
});
