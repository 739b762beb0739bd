// Runs in each page before the page's own scripts. tab.py calls it.
(() => {
  // WebRTC is the one way out that needs neither a name looked up nor a request that can be caught.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];

  const LONGEST_TIMER_MS = 3000;
  const MOST_STEPS = 40;
  const { setTimeout: set, clearTimeout: clear } = window;
  const timers = new Set();

  window.setTimeout = (callback, delay, ...rest) => {
    const id = set(callback, delay, ...rest);
    if (delay > 0 && delay <= LONGEST_TIMER_MS) {
      timers.add(id);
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

  window.__sitesift = {
    state: () => [
      document.getElementsByTagName("*").length + (document.body?.textContent.length ?? 0),
      timers.size,
      document.readyState === "complete",
    ],

    // A screen at a time, since parts in the middle of a page also wait until they are seen.
    async scroll() {
      const page = document.scrollingElement ?? document.documentElement;
      for (let step = 0; step < MOST_STEPS && scrollY + innerHeight < page.scrollHeight - 1; step++) {
        const from = scrollY;
        scrollBy({ top: innerHeight, behavior: "instant" });
        await painted();
        if (scrollY === from) break;
      }
      for (const box of [page, ...[...document.querySelectorAll("body, body *")].filter(scrolls)]) {
        box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
      }
      // A list shorter than the window cannot scroll, yet may be waiting for this.
      if (scrollY === 0) document.dispatchEvent(new Event("scroll", { bubbles: true }));
      await painted();
    },

    html(longest) {
      const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
      return (doctype + (document.documentElement?.outerHTML ?? "")).slice(0, longest);
    },
  };
})();
