// Runs in each page before the page's own scripts. tab.py calls it.
(() => {
  // WebRTC is the one way out that needs neither a name looked up nor a request that can be caught.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];

  const LONGEST_TIMER_MS = 3000;
  const LONGEST_DEBOUNCE_MS = 250;
  const MOST_IDLE_STEPS = 30; // screens that bring no change, before a jump to the end
  const MOST_LOST_WORDS = 8; // those of the pager itself
  const LONGEST_LABEL = 60;
  const CONTROLS =
    "a, button, [role=button], [onclick], input[type=button], input[type=submit], [class*=more i], [class*=next i]";
  const OFF = ":disabled, [disabled], [aria-disabled=true], .disabled";
  const NO_PAGER = ["carousel", "slider", "slick", "swiper", "gallery", "calendar", "datepicker", "wizard"]
    .map((word) => `:not(html, body, main)[class*=${word} i]`)
    .join();
  const rows = window.__sitesiftRows;
  const { setTimeout: set, clearTimeout: clear } = window;
  const timers = new Map(); // each one's delay
  let controls = new Map(); // the last element seen under each key
  let idleSteps = 0;
  let unclicked = null; // the page before the first click
  const shadowRoots = new Set(); // closed ones too
  let sharesWorker = false;

  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.add(root);
    return root;
  };
  // Its requests pass by the tab, so they cannot be answered.
  window.SharedWorker &&= new Proxy(SharedWorker, {
    construct(target, given) {
      sharesWorker = true;
      return new target(...given);
    },
  });

  // The document and the shadow roots in it. Those that the server declared are found by looking.
  function roots() {
    const found = new Set([document, ...[...shadowRoots].filter((root) => root.isConnected)]);
    for (const root of found)
      for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.add(element.shadowRoot);
    return [...found];
  }
  const everywhere = (selector) => roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  const shadowText = () => roots().reduce((text, root) => `${text} ${root.textContent ?? ""}`, "");
  function markup() {
    const root = document.documentElement;
    if (!root) return "";
    const inner = root.getHTML({ serializableShadowRoots: true, shadowRoots: roots().slice(1) });
    return root.cloneNode().outerHTML.replace(/<\/html>$/, (end) => inner + end);
  }

  window.setTimeout = (callback, delay, ...rest) => {
    const id = set(callback, delay, ...rest);
    if (delay > 0 && delay <= LONGEST_TIMER_MS) {
      timers.set(id, delay);
      set(() => timers.delete(id), delay);
    }
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };

  // A page whose own navigation was called off may never paint again, hence the timer.
  const painted = () =>
    new Promise((done) => {
      requestAnimationFrame(() => set(done, 0));
      set(done, 250);
    });
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY);
  const size = () =>
    document.getElementsByTagName("*").length + (document.body?.textContent.length ?? 0) + shadowText().length;
  // Without "page 2" or "21-40".
  const heading = () =>
    document
      .querySelector("h1")
      ?.textContent.replace(/(page|seite|p[aá]gina)\s*\d+|\d+\s*([-–/]|of)\s*\d+/gi, "");
  const words = () => new Set((document.body.innerText + shadowText()).match(/\p{L}+/gu));
  const hasLeft = () => unclicked && heading() && heading() !== unclicked.heading;

  // A link with an address of its own is left to the crawl.
  function isLink(element) {
    const link = element.closest("a[href]") ?? element.querySelector("a[href]");
    return link && /^http/.test(link.href) && link.href.split("#")[0] !== location.href.split("#")[0];
  }

  function describe(element) {
    const text = (element.tagName === "INPUT" ? element.value : element.textContent)
      .replace(/\s+/g, " ")
      .trim();
    const named = element.getAttribute("aria-label") ?? element.getAttribute("title") ?? "";
    const form = /submit|image/.test(element.type) && element.form;
    const method = element.getAttribute("formmethod") ?? (form && form.getAttribute("method"));
    const pager = element.closest("[class*=pagin i], [class*=pager i], [class*=pages i], [id*=pag i], nav");
    return {
      text,
      label: /\p{L}/u.test(text) ? text : named || text,
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
      isNext:
        element.matches("[rel~=next]") ||
        /load.?more/i.test(element.id + element.className) ||
        Boolean(!text && pager && element.closest("[class*=next i]")),
      number: pager && /^\d+$/.test(text) ? Number(text) : null,
      posts:
        /post/i.test(method) ||
        /postback/i.test(element.getAttribute("href") + element.getAttribute("onclick")),
    };
  }

  window.__sitesift = {
    state: () => [size(), timers.size, document.readyState === "complete"],
    look: rows.look,
    sharesWorker: () => sharesWorker,

    // Most of a screen down, since parts in the middle of a page also wait until they are seen.
    // Gives whether anything moved, and how many screens there are in all.
    async scroll() {
      idleSteps = rows.hasChanged() ? 0 : idleSteps + 1;
      rows.look("scroll");
      const page = document.scrollingElement ?? document.documentElement;
      const earlier = new Set(timers.keys());
      let [moved, screens] = [false, 0];
      for (const box of [page, ...everywhere("body, body *, :host *").filter(scrolls)]) {
        const from = box.scrollTop;
        const screen = box === page ? innerHeight : box.clientHeight;
        box.scrollBy({
          top: idleSteps < MOST_IDLE_STEPS ? 0.9 * screen : box.scrollHeight,
          behavior: "instant",
        });
        moved ||= box.scrollTop > from;
        screens += box.scrollHeight / Math.max(screen, 1);
      }
      // A list shorter than the window cannot scroll, yet may be waiting for this.
      if (scrollY === 0) document.dispatchEvent(new Event("scroll", { bubbles: true }));
      await painted();
      const waits = [...timers].filter(([id, delay]) => !earlier.has(id) && delay <= LONGEST_DEBOUNCE_MS);
      if (waits.length) await new Promise((done) => set(done, Math.max(...waits.map(([, delay]) => delay))));
      return [moved, screens];
    },

    // What could be a pager: the innermost things to click that are shown, switched on and beside a list.
    controls() {
      controls = new Map();
      const found = [];
      for (const element of everywhere(CONTROLS)) {
        if (element.textContent.trim().length > LONGEST_LABEL || isLink(element)) continue;
        if (
          element.querySelector("a, button, input, [onclick]") ||
          element.parentElement?.closest("a, button")
        )
          continue;
        if (!element.checkVisibility() || element.closest(OFF) || element.closest(NO_PAGER)) continue;
        const control = describe(element);
        const stem = control.label.replace(/\d+/g, ""); // "Load 20 more", and later "Load 7 more"
        let key = `${control.number ?? stem}`;
        while (controls.has(key)) key += "'";
        controls.set(key, element);
        if (element.getRootNode() !== document || rows.isNearList(element)) found.push({ ...control, key });
      }
      return found;
    },

    click(key) {
      unclicked ??= { html: markup(), heading: heading(), words: words() };
      controls.get(key).click();
    },

    // "Next" may lead to the next item, whose values must not be mixed with this one's. Gives its address.
    otherPage: () => (hasLeft() ? location.href : null),
    remove: (keys) => keys.forEach((key) => controls.get(key)?.remove()),

    // Puts back the rows that left. Says whether that is all that the first page showed, but for a few words.
    restore() {
      rows.restore();
      if (!unclicked || hasLeft()) return true;
      const text = (document.body.textContent + shadowText()).toLowerCase();
      return (
        [...unclicked.words].filter((word) => !text.includes(word.toLowerCase())).length <= MOST_LOST_WORDS
      );
    },

    html(longest, nextPages) {
      const link = (href) =>
        Object.assign(document.createElement("a"), { href, rel: "next", text: "Next" }).outerHTML;
      const shown = hasLeft() ? unclicked.html : markup();
      const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
      return (doctype + shown + nextPages.map(link).join("")).slice(0, longest);
    },
  };
})();
