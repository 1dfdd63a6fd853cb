// A sentence goes in the address, where it can be shared. An article is too long for that.

const LONGEST_ADDRESS = 2000;
const trouble = document.getElementById("trouble");

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (target.id === "text" && key === "Enter" && (ctrlKey || metaKey)) target.form.requestSubmit();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "checking") return;
  const text = form.elements.text.value;
  if (new URLSearchParams({ text }).toString().length <= LONGEST_ADDRESS) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("/check", { method: "POST", headers, body: JSON.stringify({ text }) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("checked");
    trouble.hidden = response.ok;
    if (response.ok) {
      document.getElementById("checked").replaceWith(fresh);
      history.replaceState(null, "", "/check");
      fresh.focus();
    } else {
      // Verdicts on the text before must not stay under this one.
      document.getElementById("checked").replaceChildren();
      trouble.textContent = (page.querySelector("main .notice:not([hidden])") ?? page.body).textContent;
    }
  } catch {
    document.getElementById("checked").replaceChildren();
    trouble.textContent = trouble.dataset.offline;
    trouble.hidden = false;
  }
  form.ariaBusy = "false";
});
