// What the theme leaves undone: search hits, the drawers, and figures and tables on a phone.

// A hit carries the words that were sought, so that they survive a new tab or a step back.
function passOnTheQuery(event) {
  const hit = event.target.closest("ul.search a");
  if (!hit) return;
  const address = new URL(hit.href);
  address.searchParams.set("highlight", typedQuery());
  hit.href = address;
}

function typedQuery() {
  const typed = document.querySelector("dialog[open] input[type=search]")?.value;
  return typed ?? new URL(location).searchParams.get("q");
}

function stemsOf(query) {
  const words = query.toLowerCase().split(/[^\p{L}\p{N}_]+/u);
  return words
    .filter((word) => word && !stopwords.includes(word))
    .map((word) => {
      // The search matches stems, and the stem of "entropy" is "entropi".
      let stem = new Stemmer().stemWord(word);
      while (!word.startsWith(stem)) stem = stem.slice(0, -1);
      return stem;
    });
}

// A passage's text with a mark for each formula, which is TeX until its page typesets it.
function wordsOf(passage) {
  const copy = passage.cloneNode(true);
  for (const formula of copy.querySelectorAll(".math")) formula.replaceWith("…");
  for (const link of copy.querySelectorAll(".headerlink")) link.remove();
  return copy.textContent.replace(/\s+/g, " ").trim();
}

// The first passage with the whole phrase, or else with the most words. Prose goes before code.
// Both the excerpt and the page that it opens use this, so they agree.
function bestPassage(root, query) {
  const [phrase, stems] = [query.toLowerCase().trim(), stemsOf(query)];
  const score = (passage) => {
    const text = wordsOf(passage).toLowerCase();
    return text.includes(phrase) + stems.filter((stem) => text.includes(stem)).length;
  };
  const kinds = ["p, dt", "h2, h3, td, th, pre"];
  const passages = kinds.flatMap((kind) => [...root.querySelectorAll(kind)]);
  const scores = passages.map(score);
  return passages[scores.indexOf(Math.max(...scores))] ?? root;
}

// This takes the place of Sphinx's excerpt, which quotes the page's menus and TeX.
function excerpt(html, keywords, anchor) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const root = page.getElementById(anchor.slice(1)) ?? page.querySelector("article.bd-article");
  const query = typedQuery() ?? "";
  const text = wordsOf(anchor ? (root.querySelector("p") ?? root) : bestPassage(root, query));
  const places = [query.toLowerCase(), ...stemsOf(query)].map((x) => text.toLowerCase().indexOf(x));
  const start = text.lastIndexOf(" ", (places.find((place) => place >= 0) ?? 0) - 120) + 1;
  const summary = document.createElement("p");
  summary.className = "context";
  const [before, after] = [start > 0, start + 240 < text.length].map((cut) => (cut ? "…" : ""));
  summary.textContent = before + text.slice(start, start + 240) + after;
  return summary;
}

// Sphinx would do this, but the theme makes it take every page for the search page.
async function showTheHit(article) {
  const query = new URL(location).searchParams.get("highlight");
  if (!query) return;
  // A mark inside a formula would spoil it, and typesetting moves the text.
  await window.MathJax?.startup?.promise;
  const best = bestPassage(article, query);
  for (const stem of stemsOf(query)) _highlightText(article, stem, "highlighted");
  if (location.hash) return;
  for (const fold of article.querySelectorAll("details")) fold.open ||= fold.contains(best);
  const mark = best.querySelector("span.highlighted") ?? best;
  mark.scrollIntoView({ block: "center", behavior: "instant" });
}

function closeTheDrawer(event) {
  event.target.closest("a[href]")?.closest("dialog")?.close();
}

function fitToWidth(article) {
  const all = (selector) => article.querySelectorAll(selector);
  const overflows = (box) => box.scrollWidth > box.clientWidth + 2;
  for (const figure of all(".cell_output img")) {
    figure.style.setProperty("--width", `${figure.naturalWidth}px`);
    figure.classList.toggle("wide", figure.naturalWidth > 740 && !figure.matches(".animation"));
    figure.onclick = () => figure.classList.toggle("enlarged");
  }
  for (const table of all("table.table:has(thead)")) {
    const cells = [...table.querySelectorAll("td")];
    for (const cell of cells) {
      const heading = table.tHead.rows[0].cells[cell.cellIndex].textContent.trim();
      cell.dataset.heading = heading && `${heading}: `;
      cell.classList.toggle("blank", !cell.textContent.trim());
    }
    const longest = Math.max(...cells.map((cell) => cell.textContent.length));
    const cramped = longest > 110 || (longest > 20 && overflows(table.parentNode));
    if (cramped) table.classList.add("stacked");
  }
  for (const printed of all(".cell_output pre")) {
    printed.classList.toggle("columns", /\S {2,}\S/.test(printed.textContent));
  }
  for (const equation of all("div.math")) {
    const numbers = equation.querySelectorAll("mlabeledtr > mtd:first-child");
    equation.dataset.number = [...numbers].map((number) => number.textContent).join(" ");
    equation.classList.remove("crowded");
    equation.classList.toggle("crowded", numbers.length > 0 && overflows(equation));
  }
  const boxes = `.cell_output, .text_html, pre.columns, .stops, div.math,
    .pst-scrollable-table-container`;
  for (const box of all(boxes)) box.classList.toggle("scrolls", overflows(box));
}

for (const kind of ["pointerdown", "click"]) document.addEventListener(kind, passOnTheQuery, true);
document.addEventListener("click", closeTheDrawer, true);
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search !== "undefined") Search.makeSearchSummary = excerpt;
  // After Back, a browser would restore a slider's thumb and not tell its picture.
  for (const thumb of document.querySelectorAll(".slider input")) thumb.autocomplete = "off";
});
window.addEventListener("load", async () => {
  const article = document.querySelector("article.bd-article");
  if (!article) return;
  fitToWidth(article);
  showTheHit(article);
  await window.MathJax?.startup?.promise;
  new ResizeObserver(() => requestAnimationFrame(() => fitToWidth(article))).observe(article);
});
