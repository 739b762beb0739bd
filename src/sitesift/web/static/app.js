// Every view is rendered by the server. This adds live progress and keys.

const POLL_MILLISECONDS = 700;
const SAVING_MILLISECONDS = 400;

// Replaces a live region until the server answers 204, which says that the work is done.
async function poll(region) {
  try {
    const answer = await fetch(region.dataset.live);
    if (answer.status === 204) return location.reload();
    if (answer.ok && !region.contains(document.activeElement)) region.innerHTML = await answer.text();
  } catch {
    region.textContent = "The server does not answer. Start sitesift serve again to go on.";
  }
  setTimeout(poll, POLL_MILLISECONDS, region);
}

// The browser waits for the answer to a form. Until it comes, this page shows how far the save is.
async function showSaving() {
  const box = document.querySelector("#saving");
  if (!document.querySelector("form[aria-busy]")) return;
  box.hidden = false;
  const step = await fetch("/saving").then((answer) => answer.json(), () => null);
  const bar = box.querySelector("progress");
  if (step?.total) Object.assign(bar, { max: step.total, value: step.done });
  else bar.removeAttribute("value");
  box.querySelector("span").textContent = step?.total ? `${step.stage}: ${step.done} of ${step.total}` : "Saving…";
  setTimeout(showSaving, SAVING_MILLISECONDS);
}

// The grid is one tab stop; the arrow keys move between its cells.
function steer(grid) {
  const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  let current = grid.querySelector("a");
  for (const cell of grid.querySelectorAll("a")) cell.tabIndex = cell === current ? 0 : -1;
  grid.addEventListener("keydown", (event) => {
    const cell = event.target.closest("td, th");
    if (!cell || !moves[event.key] || event.altKey || event.metaKey) return;
    const [down, across] = moves[event.key];
    const next = grid.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + across]?.querySelector("a");
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  grid.addEventListener("focusin", ({ target }) => {
    current.tabIndex = -1;
    current = target;
    current.tabIndex = 0;
  });
}

// A sort loads the page again. The heading that was used gets the focus back, where it was on the screen.
function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  const heading = [...document.querySelectorAll("[data-keeps-place]")].find((each) => each.dataset.keepsPlace === place?.column);
  if (!heading) return;
  heading.closest(".scroll").scrollLeft += heading.getBoundingClientRect().left - place.left;
  heading.focus({ preventScroll: true });
}

// A form that changes something is sent once, however often its button is clicked.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  else setTimeout(showSaving, SAVING_MILLISECONDS);
  event.target.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy");
  document.querySelector("#saving").hidden = true;
});

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("[data-keeps-place]");
  const place = heading && { column: heading.dataset.keepsPlace, left: heading.getBoundingClientRect().left };
  if (place) sessionStorage.setItem("place", JSON.stringify(place));
  if (!target.closest("summary")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    box.select();
  }
});

for (const region of document.querySelectorAll("[data-live]")) setTimeout(poll, POLL_MILLISECONDS, region);
for (const grid of document.querySelectorAll("table.grid")) steer(grid);
restorePlace();
document.querySelector("th.new")?.scrollIntoView({ block: "nearest", inline: "center" });
const [menu, here] = [document.querySelector(".side nav"), document.querySelector(".side [aria-current]")];
here?.scrollIntoView({ block: "nearest" });
if (here) menu.scrollLeft = here.offsetLeft - (menu.clientWidth - here.offsetWidth) / 2;
