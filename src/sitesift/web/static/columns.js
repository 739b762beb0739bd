// Reordering, ticking and previews on the Columns page. The form's fields go with their rows, so their order is the answer.

import { previewOf, whenAtRest } from "./preview.js";

// Within this distance of the window's top or bottom, a drag scrolls.
const EDGE_PIXELS = 90;

const form = document.querySelector("#columns");
const list = form.querySelector(".editor");
const status = form.querySelector("[role=status]");
const ticks = [...form.querySelectorAll("[name^='shown:']")];

// The other rows move, so that this one keeps the focus and the pointer.
function place(row, wanted) {
  const rows = [...list.children];
  const [from, to] = [rows.indexOf(row), Math.max(0, Math.min(wanted, rows.length - 1))];
  if (to < from) row.after(...rows.slice(to, from));
  else row.before(...rows.slice(from + 1, to + 1));
  status.textContent = `${row.querySelector("[type=text]").value} is number ${to + 1} of ${rows.length}`;
}

function count() {
  status.textContent = `${ticks.filter((tick) => tick.checked).length} of ${ticks.length} shown`;
}

list.addEventListener("keydown", (event) => {
  const row = event.target.closest("li");
  const now = [...list.children].indexOf(row);
  const wanted = { ArrowUp: now - 1, ArrowDown: now + 1, Home: 0, End: Infinity }[event.key];
  if (wanted === undefined || !event.target.matches(".grip")) return;
  event.preventDefault();
  place(row, wanted);
  row.scrollIntoView({ block: "nearest" });
});

list.addEventListener("pointerdown", (event) => {
  const grip = event.target.closest(".grip");
  if (!grip || event.button) return;
  const row = grip.closest("li");
  let y = null;
  const isAbove = (other) => other !== row && other.getBoundingClientRect().top + other.offsetHeight / 2 < y;
  const follow = () => y === null || place(row, [...list.children].filter(isAbove).length);
  const scrolling = setInterval(() => {
    if (y !== null) scrollBy(0, (Math.min(y - EDGE_PIXELS, 0) + Math.max(y + EDGE_PIXELS - innerHeight, 0)) / 4);
    follow();
  }, 20);
  row.classList.add("dragged");
  grip.setPointerCapture(event.pointerId);
  grip.onpointermove = ({ clientY }) => {
    y = clientY;
    follow();
  };
  grip.onlostpointercapture = () => {
    clearInterval(scrolling);
    grip.onpointermove = null;
    row.classList.remove("dragged");
  };
});

form.addEventListener("click", ({ target }) => {
  if (target.closest("[data-to-top]")) place(target.closest("li"), 0);
  if (target.matches("[data-show]")) for (const tick of ticks) tick.checked = Boolean(target.dataset.show);
  if (target.matches("[data-show], [type=checkbox]")) count();
});
count();

// A split or a merge is previewed once its columns are chosen.
for (const region of form.querySelectorAll(".reshaped")) {
  const section = region.closest("section");
  const asked = () => String(new URLSearchParams([...section.querySelectorAll("[name]")].map((field) => [field.name, field.value])));
  async function show() {
    const sent = asked();
    const isReady = [...section.querySelectorAll("select")].every((select) => select.value);
    region.ariaBusy = "true";
    const html = isReady ? await previewOf(`${form.dataset.preview}&${sent}`) : "";
    if (sent !== asked()) return;
    region.innerHTML = html;
    region.ariaBusy = null;
  }
  section.addEventListener("input", () => whenAtRest(show));
  show();
}
