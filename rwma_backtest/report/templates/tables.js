// Sorts and filters the tables of page_tables.py. Only the first few rows are drawn, so 10,000 stay quick.

const MORE_ROWS = 100;

/** "sma_cross:fast=50" has the words sma, cross and fast=50. A date or a negative number is one word. */
const wordsOf = (text) => text.toLowerCase().replace(/\s*=\s*/g, "=").split(/[^\p{L}\p{M}\p{N}=.-]+|-(?!\d)/u).filter(Boolean);

/** What is typed must begin a word or be a parameter's value, and fast=5 is not fast=50. */
function matches(word, typed) {
  if (/=.*\d$/.test(typed)) return word === typed;
  return word.startsWith(typed) || word.endsWith(`=${typed}`);
}

/** Returns the table's texts, by column. */
async function startTable(element) {
  const { texts, ranks } = JSON.parse(await unpackText(element.querySelector("script").textContent));
  // The state is in two inputs, which the browser fills in again after Back.
  const [filter, order] = element.querySelectorAll("input");
  const [count, more, body] = ["[aria-live]", ".more", "tbody"].map((selector) => element.querySelector(selector));
  const headings = [...element.querySelectorAll("th")];
  const searched = headings.filter((heading) => "searched" in heading.dataset).map(({ dataset }) => texts[dataset.key]);
  const allRows = [...searched[0].keys()];
  const words = [];
  let limit = Number(element.dataset.first);

  function wantedRows() {
    const typed = wordsOf(filter.value);
    const wordsIn = (row) => (words[row] ??= searched.flatMap((column) => wordsOf(column[row])));
    const rows = allRows.filter((row) => typed.every((each) => wordsIn(row).some((word) => matches(word, each))));
    const [key, direction] = order.value.split(" ");
    if (!key) return rows;
    const [rank, sign] = [ranks[key], direction === "ascending" ? 1 : -1];
    return rows.sort((a, b) => !rank[a] - !rank[b] || sign * (rank[a] - rank[b])); // a missing value goes last
  }

  function drawRow(row) {
    const line = body.insertRow();
    for (const heading of headings) {
      const cell = Object.assign(line.insertCell(), { className: heading.className });
      cell.textContent = texts[heading.dataset.key][row];
    }
    if (!texts.link[row]) return;
    const link = Object.assign(document.createElement("a"), { href: texts.link[row] });
    link.append(...line.cells[0].childNodes);
    line.cells[0].append(link);
    line.onclick = (event) => event.target === link || String(getSelection()) || link.click();
  }

  function draw() {
    const rows = wantedRows();
    const [key, direction] = order.value.split(" ");
    for (const heading of headings) heading.ariaSort = heading.dataset.key === key ? direction : null;
    body.replaceChildren();
    rows.slice(0, limit).forEach(drawRow);
    count.textContent = rows.length ? `${body.rows.length} of ${rows.length.toLocaleString("en-US")}` : "Nothing matches";
    more.hidden = rows.length <= limit;
  }

  for (const heading of headings) {
    heading.onclick = () => {
      const rising = heading.ariaSort ? heading.ariaSort === "descending" : heading.classList.contains("text");
      order.value = `${heading.dataset.key} ${rising ? "ascending" : "descending"}`;
      draw();
    };
  }
  more.onclick = () => {
    limit += MORE_ROWS;
    draw();
  };
  filter.oninput = draw;
  addEventListener("pageshow", () => setTimeout(draw));
  draw();
  return texts;
}
