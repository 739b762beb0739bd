// Keeps the rows that a list drops, as it scrolls or turns to its next page, and puts them back at the end.
window.__sitesiftRows = (() => {
  const NO_LISTS = new Set(["TR", "SELECT", "P", "SCRIPT", "STYLE", "svg"]);
  // By path, since scripts replace a list's element as readily as its rows.
  const lists = new Map();
  const seen = new Set();
  let changed = true;
  const changes = new MutationObserver(() => (changed = true));
  changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  const name = (element) => element.tagName + (element.classList[0] ?? "").replace(/\d+/g, "");
  const shape = (element) => `${name(element)} ${element.firstElementChild?.tagName}`;
  const tags = (element) => [...element.querySelectorAll("*")].map((each) => each.tagName).join();
  const isShown = (element) => getComputedStyle(element).display !== "none";
  const linkOf = (element) => (element.matches("a") ? element : element.querySelector("a[href]"))?.href ?? "";
  const keyOf = (element) =>
    element.textContent.trim() + (linkOf(element) || (element.querySelector("img")?.alt ?? ""));
  const firstText = (element) =>
    document.createTreeWalker(element, NodeFilter.SHOW_TEXT, (node) => (node.data.trim() ? 1 : 3)).nextNode()
      ?.data;

  // Each child with its path. `DIVrow.1` is the second `<div class=row>`.
  function* children(parent, path) {
    const counts = new Map();
    for (const child of parent.children) {
      counts.set(name(child), (counts.get(name(child)) ?? -1) + 1);
      if (!NO_LISTS.has(child.tagName)) yield [child, `${path}/${name(child)}.${counts.get(name(child))}`];
    }
  }

  // The tags of children that come three times in one shape, or twice with the same parts.
  function rowTags(parent) {
    const groups = [...Map.groupBy(parent.children, shape).values()];
    const alike = groups.filter(
      (group) => group.length > 2 || (group[1] && tags(group[0]) === tags(group[1])),
    );
    return new Set(alike.map((group) => group[0].tagName).filter((tag) => !/SCRIPT|STYLE|BR/.test(tag)));
  }

  function rowsOf(parent, list) {
    let scrolled = 0;
    for (let box = parent; box; box = box.parentElement) scrolled += box.scrollTop;
    const isHeader = (row) => row.tagName === "TR" && !row.querySelector("td");
    const rows = [...parent.children]
      .filter((row) => list.tags.has(row.tagName) && !isHeader(row) && isShown(row))
      .map((element) => {
        const top = Math.round(element.getBoundingClientRect().top + scrolled);
        return { element, key: keyOf(element), lead: firstText(element), link: linkOf(element), top };
      })
      .filter((row) => row.key);
    // A list that reuses its elements places them by style, in any order.
    const isPlaced = rows[0] && getComputedStyle(rows[0].element).position === "absolute";
    return isPlaced ? rows.sort((a, b) => a.top - b.top) : rows;
  }

  // A table and its pager may be alike on the outside, and both change. Rows are alike inside too.
  function areAlike(gone, before) {
    const parts = before.map((row) => new Set(["", ...[...row.copy.querySelectorAll("*")].map(name)]));
    const isClose = (one, other) => other && one.intersection(other).size > 0.6 * one.union(other).size;
    const hasTwin = (index) => [-2, -1, 1, 2].some((step) => isClose(parts[index], parts[index + step]));
    return gone.filter((row) => hasTwin(before.indexOf(row))).length > gone.length / 2;
  }

  // The rows of `before` that have left, as against those that merely changed: a price, "3 minutes ago".
  function dropped(before, now, after, isKnown) {
    const keys = new Set(now.map((row) => row.key));
    const places = Map.groupBy(after === "scroll" ? now : [], (row) => row.top);
    const isLike = (row, other) => other.element === row.element || other.lead === row.lead;
    const hasOwnLinks = new Set(before.map((row) => row.link)).size === before.length && before.length > 1;
    const stays = (row, index) =>
      keys.has(row.key) ||
      places.get(row.top)?.some((other) => isLike(row, other)) ||
      (hasOwnLinks && now[index]?.link === row.link && now[index].lead === row.lead) ||
      (after === "click" && now.length > before.length && isLike(row, now[index]));
    const gone = before.filter((row, index) => !stays(row, index));
    const front = before.filter((row, index) => row === gone[index]);
    const earlier = new Set(before.map((row) => row.key));
    const endsAnew = now.length > 0 && !earlier.has(now.at(-1).key);
    // Rows that all say "Loading" are no rows.
    if (!gone.length || (!isKnown && (earlier.size < 2 || !now.length || !areAlike(gone, before)))) return [];
    if (after === "scroll") return isKnown || (before.length > 2 && endsAnew) ? front : [];
    if (front.length === gone.length && front.length < before.length && endsAnew) return front;
    return gone.length > before.length / 2 ? before : []; // with any row that the next page happens to share
  }

  function visit(parent, path, after) {
    const list = lists.get(path) ?? { rows: [], dropped: [], tags: new Set() };
    if (parent.childElementCount > 1) for (const tag of rowTags(parent)) list.tags.add(tag);
    if (list.tags.size) {
      const now = rowsOf(parent, list);
      const earlier = new Map(list.rows.map((row) => [row.key, row]));
      const left = dropped(list.rows, now, after, list.dropped.length > 0);
      for (const row of left) if (keyOf(row.element) === row.key) row.copy = row.element.cloneNode(true); // with its picture
      const fresh = new Set(now.map((row) => row.key).filter((key) => !earlier.has(key)));
      // Rows come back where "next" wraps round to the first page, or a list jumps to its top.
      const isBack = fresh.size && new Set(list.dropped.map((row) => row.key)).isSupersetOf(fresh);
      list.dropped = [...list.dropped.filter((row) => !(isBack && fresh.has(row.key))), ...left];
      if (left.length || now.length > list.rows.length) for (const key of fresh) seen.add(key);
      for (const row of now) row.copy = earlier.get(row.key)?.copy ?? row.element.cloneNode(true);
      lists.set(path, Object.assign(list, { rows: now, element: parent }));
      if (list.dropped.length) {
        if (left.length === list.dropped.length)
          for (const inner of lists.keys()) if (inner.startsWith(`${path}/`)) lists.delete(inner);
        return;
      }
    }
    for (const [child, inner] of children(parent, path))
      if (child.firstElementChild || lists.has(inner)) visit(child, inner, after);
  }

  return {
    hasChanged: () => changed,

    // How many different rows have been seen.
    look(after) {
      if (document.body && (changed || changes.takeRecords().length)) visit(document.body, "", after);
      changed = false;
      return seen.size;
    },

    // Whether a list comes shortly before or after it.
    isNearList(control) {
      const has = (part) =>
        [...lists.values()].some(
          (list) => list.rows.length + list.dropped.length > 1 && part.contains(list.element),
        );
      let part = control;
      for (let step = 0; step < 6 && part.parentElement; step++)
        if (has((part = part.parentElement))) return true;
      return false;
    },

    restore() {
      for (const list of lists.values()) {
        if (!list.dropped.length) continue;
        const parent = list.element;
        // The last page may say "No results" in the list's place.
        if (!parent.isConnected) document.body.append(parent.closest("table") ?? parent);
        // A page that is turned by hiding its rows still holds them.
        for (const { element, key } of list.dropped)
          if (!isShown(element) && keyOf(element) === key) element.remove();
        const first =
          [...parent.children].find((child) => list.rows.some((row) => row.element === child)) ?? null;
        for (const row of list.dropped) parent.insertBefore(row.copy, first);
      }
    },
  };
})();
