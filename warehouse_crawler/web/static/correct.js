// Correcting by clicks. A tool fills in the form, and the server draws what the form would do.

const byId = (id) => document.getElementById(id);
const form = byId("correction");
const fields = form.elements;
const grid = () => document.querySelector(".outline");
const split = (cell) => cell.match(/([A-Z]+)(\d+)/).slice(1);
const corners = () => grid().dataset.range.split(":");
let chosen = grid() && corners()[0];
let asking; // the preview that is under way

function choose(cell, focus) {
  if (!cell?.dataset.cell) return;
  const last = grid().querySelector("[aria-selected]");
  for (const name of ["aria-selected", "tabindex"]) last?.removeAttribute(name);
  Object.assign(cell, { ariaSelected: "true", tabIndex: 0 });
  byId("chosen").textContent = chosen = cell.dataset.cell;
  if (focus) cell.focus();
}

function chooseAgain(focus) {
  const find = (selector) => grid()?.querySelector(selector);
  choose(find(`[data-cell="${chosen}"]`) ?? find("[data-cell]"), focus);
}

async function preview() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const said = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(said)}`);
  byId("saved")?.remove();
  byId("save").disabled = true; // nothing is saved that has not been seen
  byId("figures").ariaBusy = "true";
  try {
    const response = await fetch(location.href, { signal });
    if (!response.ok) return location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const hadFocus = grid()?.contains(document.activeElement);
    for (const id of ["cells", "figures", "effect"]) {
      byId(id)?.replaceChildren(...fresh.getElementById(id).childNodes);
    }
    byId("save").disabled = fresh.getElementById("save").disabled;
    byId("trouble").hidden = true;
    chooseAgain(hadFocus);
  } catch {
    if (signal.aborted) return;
    const trouble = byId("trouble");
    Object.assign(trouble, { textContent: trouble.dataset.offline, hidden: false });
  }
  byId("figures").ariaBusy = "false";
}

const joined = (list, item) => [...new Set([...list.split(","), item])].filter(Boolean).join();
const tools = {
  start: () => ({ range: `${chosen}:${corners()[1]}` }),
  end: () => ({ range: `${corners()[0]}:${chosen}` }),
  header: (_, row) => ({ header_rows: Math.max(0, row - split(corners()[0])[1] + 1) }),
  labels: (column) => ({ label_columns: `${split(corners()[0])[0]}-${column}` }),
  row: (_, row) => ({ rows: joined(fields.rows.value, row) }),
  column: (column) => ({ columns: joined(fields.columns.value, column) }),
};

let previewed = Promise.resolve();
document.addEventListener("click", async ({ target }) => {
  choose(target, true);
  const tool = tools[target.dataset.tool];
  if (!tool) return;
  await previewed; // a tool counts from the range that the last one gave
  for (const [name, value] of Object.entries(tool(...split(chosen)))) fields[name].value = value;
  previewed = preview();
});

byId("cells")?.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const row = target.parentElement;
  const next = {
    ArrowLeft: target.previousElementSibling,
    ArrowRight: target.nextElementSibling,
    ArrowUp: row.previousElementSibling?.cells?.[target.cellIndex],
    ArrowDown: row.nextElementSibling?.cells?.[target.cellIndex],
  }[key];
  if (!next) return;
  event.preventDefault();
  choose(next, true);
});

const PAUSE = 400; // milliseconds without typing, before the file is read again
let typing;
form.addEventListener("input", ({ target }) => {
  if (target.name === "reason") return;
  asking?.abort();
  byId("save").disabled = true;
  clearTimeout(typing);
  typing = setTimeout(() => (previewed = preview()), PAUSE);
});
chooseAgain(false);
