// Teaching by clicks. The archived page runs no script: this one listens to it from outside.
import { call } from "./app.js";

const byId = (id) => document.getElementById(id);
const [root, frame] = [byId("lesson"), byId("page")];
const inputs = [...document.querySelectorAll("#draft input")];
const fill = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);

let state; // as the server last gave it
let draft = {}; // the record being pointed out: {field: {n, text, start}}
let active = 0; // the field that the next click fills
let correcting = false;
let polling; // the timer that asks how far the saved wrapper has got
const scrolled = new Map(); // where each page was left

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Find a value's text in its element. White space may differ, and a footnote mark intrude. */
function rangeOf(value) {
  const page = frame.contentDocument;
  const element = page.querySelector(`[data-n="${value.n}"]`);
  if (!element) return null;
  const range = page.createRange();
  range.selectNodeContents(element);
  const letters = [];
  const walker = page.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    for (const { index } of node.data.matchAll(/\S/g)) letters.push([node, index]);
  }
  const whole = letters.map(([node, index]) => node.data[index]).join("");
  const wanted = (value.text ?? "").replace(/\s/g, "");
  const before = whole.lastIndexOf(wanted, value.start ?? 0);
  const at = before < 0 ? whole.indexOf(wanted) : before;
  if (wanted && at >= 0) {
    const [node, index] = letters[at + wanted.length - 1];
    range.setStart(...letters[at]);
    range.setEnd(node, index + 1);
  }
  return range;
}

function light(name, values, priority = 0) {
  const { CSS, Highlight } = frame.contentWindow;
  if (!Highlight) return;
  const ranges = values.filter((value) => value?.n != null).map(rangeOf);
  CSS.highlights.set(name, Object.assign(new Highlight(...ranges.filter(Boolean)), { priority }));
}

function lightAll() {
  for (let colour = 0; colour < 6; colour++) {
    const fields = state.fields.filter((_, index) => index % 6 === colour);
    light(`field-${colour}`, fields.flatMap((f) => state.guesses.map((each) => each.values[f])));
  }
}

function showDraft() {
  const mode = correcting ? "correct" : "add";
  byId("prompt").textContent = fill(byId("prompt").dataset[mode], { field: state.fields[active] });
  byId("confirm").textContent = byId("confirm").dataset[mode];
  byId("clear").hidden = !correcting || !draft[state.fields[active]];
  inputs.forEach((input, index) => {
    const value = draft[input.dataset.field];
    input.value = value?.text ?? value?.shown ?? "";
    input.classList.toggle("active", index === active);
    input.disabled = correcting && index !== active;
  });
  light("focus", Object.values(draft), 1);
}

function begin(values = {}, field = 0) {
  [draft, active, correcting] = [{ ...values }, field, Object.keys(values).length > 0];
  showDraft();
}

function rowOf({ values, confidence }) {
  const { reject, missing } = byId("guesses").dataset;
  const cells = state.fields.map((field, index) => {
    const button = make("button", { className: values[field] ? "" : "quiet" });
    button.textContent = values[field]?.text ?? missing;
    button.onclick = () => {
      begin(values, index);
      inputs[index].select();
    };
    return make("td", {}, button);
  });
  const sure = `${Math.round(100 * confidence)}%`;
  const remove = make("button", { ariaLabel: reject, title: reject }, "✕");
  remove.onclick = () => act("reject", { values });
  const row = make("tr", {}, ...cells, make("td", { className: "numeric" }, sure));
  row.append(make("td", {}, remove));
  row.onmouseenter = () => light("focus", Object.values(values), 1);
  row.onmouseleave = () => light("focus", Object.values(draft), 1);
  return row;
}

function showApplied(applied) {
  const notice = byId("applied");
  clearTimeout(polling);
  notice.hidden = !applied;
  if (!applied) return;
  const { busy, done } = notice.dataset;
  notice.className = `notice ${applied.error ? "bad" : "good"}`;
  notice.firstChild.textContent = applied.error ?? (applied.done ? fill(done, applied) : busy);
  notice.querySelector("a").hidden = !applied.tuples;
  if (applied.done) return;
  polling = setTimeout(async () => showApplied((await call(root.dataset.api))?.applied), 1000);
}

async function show(fresh) {
  state = fresh;
  if (frame.getAttribute("src") !== state.frame) {
    scrolled.set(frame.getAttribute("src"), frame.contentWindow.scrollY);
    await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: state.frame }));
    frame.contentDocument.body.classList.add("teaching");
    frame.contentDocument.addEventListener("mouseup", picked);
    frame.contentWindow.scrollTo(0, scrolled.get(state.frame) ?? 0);
  }
  history.replaceState(null, "", `?page=${state.page}`);
  byId("address").textContent = state.url;
  byId("summary").textContent = fill(byId("summary").dataset.text, state);
  byId("guesses").tBodies[0].replaceChildren(...state.guesses.map(rowOf));
  for (const id of ["accept", "undo", "save"]) byId(id).disabled = !state.steps;
  showApplied(state.applied);
  lightAll();
  begin();
}

async function act(action, more = {}) {
  if (root.ariaBusy === "true") return;
  root.ariaBusy = "true";
  const fresh = await call(`${root.dataset.api}/${action}`, { page: state.page, ...more });
  if (fresh) await show(fresh);
  byId("accepted").hidden = !fresh || action !== "accept";
  root.ariaBusy = "false";
}

function confirm() {
  act(correcting ? "correct" : "add", { values: draft, field: state.fields[active] });
}

/** Take the selected text or, after a plain click, the whole element. */
function valueAt(event) {
  const selection = frame.contentWindow.getSelection();
  const text = selection.toString().trim();
  const range = text ? selection.getRangeAt(0) : null;
  const node = range?.commonAncestorContainer ?? event.target;
  const element = (node.closest ? node : node.parentElement).closest("[data-n]");
  if (!element) return null;
  const n = Number(element.dataset.n);
  if (!range) return { n, shown: element.textContent.replace(/\s+/g, " ").trim() };
  const before = frame.contentDocument.createRange();
  before.setStart(element, 0);
  before.setEnd(range.startContainer, range.startOffset);
  selection.removeAllRanges();
  return { n, text, start: before.toString().replace(/\s+/g, " ").trimStart().length };
}

function picked(event) {
  const value = root.ariaBusy === "true" ? null : valueAt(event);
  if (!value) return;
  draft[state.fields[active]] = value;
  const next = state.fields.findIndex((field) => !draft[field]);
  if (next >= 0 && !correcting) active = next;
  showDraft();
  if (next < 0 || correcting) confirm();
}

inputs.forEach((input, index) => {
  input.onfocus = () => {
    active = index;
    showDraft();
  };
  input.oninput = () => (draft[input.dataset.field] = input.value ? { text: input.value } : null);
});
byId("draft").onsubmit = (event) => {
  event.preventDefault();
  confirm();
};
byId("unaccept").onclick = () => act("undo").then(() => byId("accept").focus());
byId("cancel").onclick = () => begin();
byId("clear").onclick = () => act("clear", { values: draft, field: state.fields[active] });
for (const id of ["accept", "skip", "undo", "save"]) byId(id).onclick = () => act(id);

root.ariaBusy = "true";
await show(await call(`${root.dataset.api}?page=${root.dataset.page}`));
root.ariaBusy = "false";
