// What every page shares: posting forms as JSON, copying, live parts, and showing the marked cell.

const trouble = document.getElementById("trouble");
const language = document.documentElement.lang;

/** Write the times under an element in the reader's own zone. */
export function localise(root) {
  const locale = navigator.languages.find((each) => each.startsWith(language)) ?? language;
  for (const time of root.querySelectorAll("time[datetime*=T]")) {
    const style = { dateStyle: "medium", timeStyle: "day" in time.dataset ? undefined : "short" };
    time.title = time.dateTime;
    time.textContent = new Date(time.dateTime).toLocaleString(locale, style);
  }
}
localise(document);

/** Call the API. On a failure, show it and return null. */
export async function call(path, body) {
  const headers = { "Content-Type": "application/json", "X-Page-Language": language };
  try {
    const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    const answer = await response.json();
    trouble.textContent = response.ok ? "" : answer.error;
    trouble.hidden = response.ok;
    if (response.ok) return answer;
  } catch {
    trouble.textContent = trouble.dataset.offline;
    trouble.hidden = false;
  }
  trouble.scrollIntoView({ block: "nearest" });
  return null;
}

async function send(element, values) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  const answer = await call(element.dataset.post, values);
  if (answer) location.assign(answer.next);
  element.ariaBusy = "false";
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.post) return;
  event.preventDefault();
  const values = Object.fromEntries(new FormData(event.target, event.submitter));
  if (values.timezone === "") values.timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  send(event.target, values);
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches("button[data-post]")) {
    send(target, target.name ? { [target.name]: target.value } : {});
  } else if (target.dataset.copy) {
    const field = document.getElementById(target.dataset.copy);
    field.select(); // without https there is no clipboard, and the text is at least selected
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(field.value);
    target.textContent = target.dataset.done;
  }
});

async function refresh() {
  const live = document.querySelector("#live[data-refresh]");
  if (!live) return;
  setTimeout(refresh, 2000);
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  localise(fresh);
  const focused = document.activeElement.id;
  const boxes = [...live.querySelectorAll(".scroll[id]")];
  const places = boxes.map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  live.replaceWith(fresh.getElementById("live") ?? live);
  for (const [id, ...place] of places) document.getElementById(id)?.scrollTo(...place);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
setTimeout(refresh, 1000);

// An anchor in the frame's address would scroll this page too.
addEventListener("load", () => {
  const inner = document.querySelector("iframe")?.contentWindow;
  const cell = inner?.document.getElementById("marked");
  if (cell) inner.scrollTo(0, cell.getBoundingClientRect().top - inner.innerHeight / 2);
});

const marked = document.querySelector(".scroll .marked");
if (marked) {
  const box = marked.closest(".scroll");
  const [inner, outer] = [marked, box].map((each) => each.getBoundingClientRect());
  const hidden = inner.right > outer.right ? inner.right - outer.right + 60 : 0;
  box.scrollBy(hidden, inner.top - outer.top - outer.height / 2);
}
