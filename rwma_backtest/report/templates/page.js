// Starts the page. What is chosen stands in the address, so Back undoes it and a link can be kept.

/** Shows the details of one row of the board, or none. */
function choose(name, board) {
  const panel = document.getElementById("chosen");
  const row = (board.name ?? board.symbol).indexOf(name);
  panel.hidden = row < 0;
  if (panel.hidden) return;
  for (const field of panel.querySelectorAll("[data-key]")) field.textContent = board[field.dataset.key][row];
  if (data.curves.length) {
    const curve = new Map(data.curves).get(name);
    document.getElementById("curve").hidden = !curve;
    document.getElementById("no-curve").hidden = Boolean(curve);
    if (curve) showCurve(curve);
  }
  panel.scrollIntoView();
}

const isDate = (text) => Number.isFinite(toDay(text));

function followAddress(board) {
  const { chosen, day, from, to } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (board) choose(chosen, board);
  if (isDate(day)) {
    showDay(toDay(day));
    const prices = document.querySelector("[data-chart=prices]") ?? document.querySelector("[data-chart=positions]");
    prices?.scrollIntoView();
  } else if (isDate(from) && isDate(to)) {
    showDays(toDay(from) - 2, toDay(to) + 2);
    document.getElementById("charts").scrollIntoView();
  }
}

const old = document.getElementById("old");
if (new Date() > new Date(`${old.dataset.after}T23:59:59`)) old.hidden = false;

const tables = [...document.querySelectorAll(".sortable")].map(async (table) => [table.id, await startTable(table)]);
await startCharts();
const { board } = Object.fromEntries(await Promise.all(tables));
followAddress(board);
addEventListener("hashchange", () => followAddress(board));
// A link to where we already are changes no address.
addEventListener("click", (event) => event.target.href === location.href && followAddress(board));
