// What stored_pages.py measures in the browser. Each of `columns` is a text of this row, then those of the other rows.
(columns) => {
  const frame = document.querySelector("iframe");
  const page = frame.contentDocument;
  const marks = [...page.querySelectorAll("[data-sift=chosen]")];
  if (!marks.length) return null;
  const label = page.querySelector("[data-sift-name=chosen]");
  const printed = label.textContent.includes(": ");

  const textsIn = (element) => {
    const walker = page.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) if (walker.currentNode.data.trim()) texts.push(walker.currentNode);
    return texts;
  };
  const isName = (text) => text.parentElement.matches("[data-sift-name]");
  const isDrawn = (text) => text.parentElement.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const lines = (text) => {
    const range = page.createRange();
    range.selectNode(text);
    return [...range.getClientRects()].filter((box) => box.width > 1 && box.height > 1);
  };
  const own = (printed ? [label] : marks).flatMap(textsIn).filter((text) => (printed || !isName(text)) && isDrawn(text));
  const line = own.flatMap(lines)[0];
  const { clientWidth, clientHeight } = frame;
  const inView = line && line.height >= 8 && line.left >= 0 && line.top >= 0 && line.left < clientWidth - 30 && line.bottom <= clientHeight;
  const width = line && Math.min(line.width, clientWidth - 20 - line.left);

  const topmost = (share) => page.elementFromPoint(line.left + width * share, line.top + line.height / 2);
  const overlaps = (box) =>
    Math.min(box.right, line.right) - Math.max(box.left, line.left) > 3 &&
    Math.min(box.bottom, line.bottom) - Math.max(box.top, line.top) > line.height / 3;
  const isPaintedOver = (text) =>
    !marks.some((mark) => mark.contains(text)) && isDrawn(text) &&
    lines(text).some((box) => overlaps(box) &&
      page.elementsFromPoint(Math.max(box.left, line.left) + 1, Math.max(box.top, line.top) + 1).includes(text.parentElement));
  const uncovered = Boolean(inView) &&
    [0.1, 0.3, 0.5, 0.7, 0.9].every((share) => marks.some((mark) => mark.contains(topmost(share)))) &&
    !textsIn(page.body).some(isPaintedOver);

  const letters = (element) =>
    textsIn(element).filter((text) => !isName(text)).map((text) => text.data).join("").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const displayed = letters(page.body);
  const telling = columns.find(([text]) => displayed.includes(text)) ?? [];
  let nearest = true;
  for (let around = marks[0]; telling.length && around; around = around.parentElement) {
    const text = letters(around);
    if (!telling.some((each) => text.includes(each))) continue;
    nearest = text.includes(telling[0]);
    break;
  }

  const place = frame.getBoundingClientRect();
  return {
    text: own.map((text) => text.data).join(""),
    box: inView ? { x: place.left + 1 + line.left, y: place.top + 1 + line.top, width, height: line.height } : null,
    panel: [...document.querySelectorAll(".values ul:first-of-type a > :last-child")].map((each) => each.textContent),
    printed, uncovered, nearest,
  };
}
