// Keep a sheet's header rows and label columns in view, and bring its marked cell beside them.

const MOST_PINNED = 0.5; // of the box: the rest is for the figures

/** Give each part its offset after `start`. Those that do not fit scroll, the first ones first. */
function offsets(parts, size, start, room) {
  const total = () => parts.reduce((sum, part) => sum + size(part), 0);
  while (parts.length > 1 && total() > room * MOST_PINNED) parts.shift();
  const found = new Map();
  for (const part of parts) {
    found.set(part, start);
    start += size(part);
  }
  return [found, start];
}

function stick(cell, side, offset) {
  cell.classList.add(`stuck-${side}`);
  cell.style[side] = `${offset}px`;
}

for (const table of document.querySelectorAll(".scroll > table.sheet")) {
  const box = table.parentElement;
  box.scrollTo(0, 0);
  const edges = (element) => element.getBoundingClientRect();
  const corner = edges(table.rows[0].cells[0]);
  const pinned = (selector) => [...table.querySelectorAll(selector)];
  const [rows, top] = offsets(pinned("tr.pinned"), (row) => edges(row).height, corner.height, box.clientHeight);
  const [columns, left] = offsets(pinned("thead .pinned-left"), (th) => edges(th).width, corner.width, box.clientWidth);
  const start = (cell) => Math.round(edges(cell).left);
  const lefts = new Map([...columns].map(([th, offset]) => [start(th), offset]));
  const labels = pinned(".pinned-left").map((cell) => [cell, lefts.get(start(cell))]);
  for (const [cell, offset] of labels) if (offset !== undefined) stick(cell, "left", offset);
  for (const [row, offset] of rows) for (const cell of row.cells) stick(cell, "top", offset);

  const marked = table.querySelector(".marked");
  if (!marked) continue;
  const [cell, outer] = [edges(marked), edges(box)];
  const spare = (room, taken, size) => taken + Math.max(0, room - taken - size) / 2;
  // Scroll by whole columns: a number that is half hidden reads as another.
  const lead = cell.left - spare(box.clientWidth, left, cell.width) + left;
  const first = [...table.rows[0].cells].map(start).find((edge) => edge >= lead - 1) ?? cell.left;
  box.scrollBy(
    cell.right > outer.right ? first - outer.left - box.clientLeft - left : 0,
    cell.top - outer.top - spare(box.clientHeight, top, cell.height),
  );
}
