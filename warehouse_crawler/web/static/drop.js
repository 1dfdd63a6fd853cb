// Send dropped or chosen files, one after another, and say how each one fared.

const zone = document.getElementById("drop");
const [address, picker] = zone.querySelectorAll("input");
const words = zone.dataset;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let queue = Promise.resolve();

/** Resolve to the app's report, or to an `error`. Only XMLHttpRequest tells of its progress. */
function send(file, url, bar, state) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/api/files?${new URLSearchParams({ name: file.name, url })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    request.upload.onload = () => {
      bar.removeAttribute("value");
      state.textContent = words.reading;
    };
    request.onloadend = () =>
      resolve(request.response ?? { error: document.getElementById("trouble").dataset.offline });
    request.send(file);
  });
}

function outcome({ error, failures = [], remarks = [], documents, tuples, url }) {
  const line = (className) => (textContent) => make("p", { className, textContent });
  const href = `/tables?${new URLSearchParams({ file: url })}`;
  return [
    ...(tuples ? [make("a", { href, textContent: words.added })] : documents ? [words.empty] : []),
    ...(error ? [error] : failures).map(line("notice bad")),
    ...remarks.map(line("quiet")),
  ];
}

function add(files) {
  const url = address.value.trim();
  const several = url && files.length > 1;
  for (const file of files) {
    const [bar, state] = [make("progress", { value: 0, ariaLabel: file.name }), make("span")];
    const item = make("li");
    item.append(make("b", { textContent: file.name }), " ", bar, " ", state);
    zone.querySelector("ul").append(item);
    const error = several ? words.several : file.size > words.most && words.large;
    queue = queue.then(async () => {
      const report = error ? { error } : await send(file, url, bar, state);
      bar.remove();
      state.replaceChildren(...outcome(report));
    });
  }
  if (!several) address.value = ""; // or the next file would replace this one
  picker.value = "";
  zone.scrollIntoView({ block: "nearest" });
}

picker.addEventListener("change", () => add([...picker.files]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", type === "dragover");
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}
