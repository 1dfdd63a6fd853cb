// Warn of a wrapper's name that cannot be used, while it is typed.
import { call } from "./app.js";

document.addEventListener("input", async ({ target }) => {
  if (!target.matches("[data-wrapper-name]")) return;
  const name = target.value;
  const answer = name.trim() && (await call(`/api/wrapper-name?${new URLSearchParams({ name })}`));
  if (target.value !== name) return;
  const warning = target.form.querySelector("[data-taken]");
  warning.hidden = !answer || answer.free;
  warning.textContent = warning.hidden ? "" : (answer.refusal ?? warning.dataset.taken);
  target.setCustomValidity(warning.textContent);
});
