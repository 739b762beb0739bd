// Works on the frame of a stored page from outside, since no script runs within it.

import { previewOf, whenAtRest } from "./preview.js";

// A click waits this long, in case it is the first half of a double click that selects a word.
const DOUBLE_CLICK_MILLISECONDS = 300;
const VALUES = "[data-sift=chosen], [data-sift=shown], [data-sift-found]";
const SHORTEST_PIECE = 12;

const frame = document.querySelector("iframe");
const newColumn = document.querySelector("#new-column");
const form = newColumn.querySelector("form");
const preview = document.querySelector("#preview");

// A style sheet cannot undo `display: none` and leave every other display as it is.
function reveal(page) {
  const holders = page.querySelectorAll(`html, body, :is(${VALUES}), :has(${VALUES})`);
  const hidden = [...holders].filter((holder) => getComputedStyle(holder).display === "none");
  for (const holder of hidden) {
    holder.hidden = false;
    holder.style.setProperty("display", "revert", "important");
  }
}

// The box of the value's first line.
function startOf(chosen) {
  const page = chosen.ownerDocument;
  const texts = page.createTreeWalker(chosen, NodeFilter.SHOW_TEXT);
  const range = page.createRange();
  while (texts.nextNode()) {
    range.selectNode(texts.currentNode);
    const isName = texts.currentNode.parentElement.matches("[data-sift-name]") && texts.currentNode.parentElement !== chosen;
    const box = !isName && texts.currentNode.data.trim() && range.getClientRects()[0];
    if (box && box.height > 0) return box;
  }
}

function bringIntoView(chosen) {
  const box = startOf(chosen);
  if (!box) return;
  const { innerWidth, innerHeight } = frame.contentWindow;
  const across = box.left < 0 || box.right > innerWidth ? box.left - innerWidth / 8 : 0;
  frame.contentWindow.scrollBy(across, box.top - innerHeight / 3);
}

function isLegible(chosen) {
  const box = startOf(chosen);
  if (!box || box.height < 8) return false;
  const width = Math.min(box.width, frame.contentWindow.innerWidth - 20 - box.left);
  const hasText = (element) => [...element.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  return [0.05, 0.35, 0.65, 0.95].every((share) => {
    const stack = chosen.ownerDocument.elementsFromPoint(box.left + share * width, box.top + box.height / 2);
    const strangers = stack.filter((each) => !chosen.contains(each) && !each.contains(chosen));
    return chosen.contains(stack[0]) && !strangers.some(hasText);
  });
}

// Marks where a search hit's words stand. Only letters and digits count, since spacing differs.
function findPassage(page, snippet) {
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
  const starts = [];
  let whole = "";
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.parentElement.matches("[data-sift-name]") || !plain(node.data)) continue;
    starts.push([whole.length, node]);
    whole += plain(node.data);
  }
  // The snippet may join parts of the page that stand apart, so ever shorter pieces of it are sought.
  const wanted = plain(snippet);
  for (let length = wanted.length; length >= Math.min(SHORTEST_PIECE, wanted.length) && length; length >>= 1)
    for (let from = 0; from + length <= wanted.length; from += length) {
      const at = whole.indexOf(wanted.slice(from, from + length));
      if (at < 0) continue;
      const [, node] = starts.findLast(([start]) => start <= at);
      node.parentElement.dataset.siftFound = "";
      reveal(page);
      const range = page.createRange();
      range.selectNode(node);
      return frame.contentWindow.scrollBy(0, range.getBoundingClientRect().top - frame.contentWindow.innerHeight / 3);
    }
}

// If the page's own styles still get in the way of the value, they go.
function show(page) {
  reveal(page);
  const chosen = page.querySelector("[data-sift-printed]") ?? page.querySelector("[data-sift=chosen]");
  const rowStart = frame.dataset.row && page.querySelector("[data-sift-name=shown]:not([hidden])");
  if (chosen || rowStart) bringIntoView(chosen ?? rowStart);
  else if (frame.dataset.find) findPassage(page, frame.dataset.find);
  const plain = document.querySelector("#plain:not([aria-current])");
  if (chosen && plain && !isLegible(chosen)) return location.replace(`${plain.href}&forced=1`);
  frame.removeAttribute("aria-busy");
}

function follow({ target, detail }) {
  const holder = target.closest("[data-sift]");
  const name = holder?.querySelector(":scope > [data-sift-name], :scope > td:last-child > [data-sift-name]");
  if (!name || target.closest("a") || detail > 1) return;
  setTimeout(() => frame.contentDocument.getSelection().isCollapsed && location.assign(name.href), DOUBLE_CLICK_MILLISECONDS);
}

async function showPreview() {
  const [example, at] = [form.example.value, form.at.value];
  if (!example.trim()) return;
  preview.ariaBusy = "true";
  const html = await previewOf(`${form.dataset.preview}?${new URLSearchParams({ example, at })}`);
  if (example !== form.example.value || at !== form.at.value) return;
  preview.innerHTML = html;
  preview.ariaBusy = null;
}

// How often the selected text stands in the element before the selection, as "2" does in "2 of 2".
function timesBefore(selected, holder, text) {
  const before = holder.ownerDocument.createRange();
  before.setStart(holder, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  const copy = before.cloneContents();
  for (const name of copy.querySelectorAll("[data-sift-name]")) name.remove();
  return copy.textContent.replace(/\s+/g, " ").toLowerCase().split(text.toLowerCase()).length - 1;
}

function takeSelection() {
  const selection = frame.contentDocument.getSelection();
  const text = selection.toString().replace(/\s+/g, " ").trim();
  if (!text) return;
  newColumn.open = true;
  form.example.value = text;
  const selected = selection.getRangeAt(0);
  const around = selected.commonAncestorContainer;
  const holder = (around.closest ? around : around.parentElement).closest("[data-sift-at]");
  form.at.value = holder ? `${holder.dataset.siftAt}:${timesBefore(selected, holder, text)}` : "";
  showPreview();
}

function takeUp() {
  const page = frame.contentDocument;
  show(page);
  page.addEventListener("click", follow);
  page.addEventListener("selectionchange", () => whenAtRest(takeSelection));
}

form.example.addEventListener("input", () => {
  form.at.value = "";
  whenAtRest(showPreview);
});
preview.addEventListener("click", ({ target }) => {
  const place = target.closest("[data-place]");
  if (!place) return;
  form.at.value = place.dataset.place;
  showPreview();
});
form.addEventListener("reset", () => {
  newColumn.open = false;
  preview.replaceChildren();
  frame.contentDocument.getSelection().removeAllRanges();
});
frame.addEventListener("load", takeUp);
showPreview();
if (frame.contentDocument?.readyState === "complete" && frame.contentDocument.title) takeUp();
