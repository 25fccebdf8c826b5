// Sorts and filters the rows in memory and draws only the first few, so 10,000 rows stay quick.
(() => {
  const board = JSON.parse(document.getElementById("board-data").textContent);
  const [table, filter, count, more] = ["board", "filter", "count", "more"].map((id) => document.getElementById(id));
  const order = board.rows.map((_, row) => row);
  let limit = 25;

  function draw() {
    const wanted = filter.value.toLowerCase();
    const matching = order.filter((row) => board.rows[row][0].toLowerCase().includes(wanted));
    const body = table.tBodies[0];
    body.replaceChildren();
    for (const row of matching.slice(0, limit)) {
      const line = body.insertRow();
      board.rows[row].forEach((text, column) => {
        let cell = line.insertCell();
        if (board.header[column].text) cell.className = "text";
        if (column === 0 && board.links[row]) {
          cell = cell.appendChild(document.createElement("a"));
          cell.href = encodeURIComponent(board.links[row]);
        }
        cell.textContent = text;
      });
    }
    count.textContent = `${Math.min(limit, matching.length)} of ${matching.length} shown`;
    more.hidden = matching.length <= limit;
  }

  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const rising = before ? before === "descending" : board.header[column].text;
      const ranks = board.ranks[column];
      // Rank 0 is a missing value, which goes last either way.
      order.sort((a, b) => !ranks[a] - !ranks[b] || (rising ? 1 : -1) * (ranks[a] - ranks[b]) || a - b);
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
      draw();
    });
  });
  filter.addEventListener("input", draw);
  more.addEventListener("click", () => {
    limit += 100;
    draw();
  });
  filter.parentElement.hidden = false;
  draw();
})();
