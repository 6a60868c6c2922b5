// Keeps a page current: on each event it fetches itself again and replaces the parts marked data-live.
(() => {
  const SILENCE_MS = 15000;
  const banner = document.getElementById("offline");
  const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
  let events, watchdog, busy, due;
  let current = new Date();

  function setOffline(offline) {
    banner.hidden = !offline;
    banner.textContent = offline ? `No current data from the service since ${current.toLocaleTimeString()}. What you see may be out of date.` : "";
    document.body.classList.toggle("offline", offline);
  }

  // What the reader has typed, opened, scrolled, zoomed or focused survives the replacement.
  function replace(part, fresh) {
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const caret = [focused?.selectionStart, focused?.selectionEnd];
    const before = [...part.querySelectorAll("[id]")].map((old) => [old, old.scrollLeft]);
    const [chart, freshChart] = [part, fresh].map((each) => each.querySelector("figure.chart"));
    if (chart && freshChart) {
      chart.querySelector("script").textContent = freshChart.querySelector("script").textContent;
      return;
    }
    part.replaceChildren(...fresh.childNodes);
    for (const [old, scrollLeft] of before) {
      const twin = document.getElementById(old.id);
      if (twin?.matches("input")) twin.value = old.value;
      if (twin?.matches("details")) twin.open = old.open;
      if (twin && scrollLeft) twin.scrollLeft = scrollLeft;
    }
    const successor = focused && (document.getElementById(focused.id) ?? [...part.querySelectorAll("a")].find((link) => link.href === focused.href));
    successor?.focus({ preventScroll: true });
    successor?.setSelectionRange?.(...caret);
  }

  async function load() {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(SILENCE_MS) });
    if (reply.status === 401) return location.reload();
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!page.querySelector("[data-live]")) throw new Error(reply.statusText);
    for (const fresh of page.querySelectorAll("[data-live]")) {
      if (served.get(fresh.id) === fresh.innerHTML || !served.has(fresh.id)) continue;
      served.set(fresh.id, fresh.innerHTML);
      const part = document.getElementById(fresh.id);
      replace(part, fresh);
      part.dispatchEvent(new Event("replaced", { bubbles: true }));
    }
    current = new Date();
  }

  async function refresh() {
    due = true;
    if (busy) return;
    busy = true;
    while (due) {
      due = false;
      const start = performance.now();
      await load().then(() => setOffline(events.readyState === EventSource.CONNECTING), () => setOffline(true));
      // A busy site changes all the time, so a page takes at most a fifth of the server's attention.
      await new Promise((resume) => setTimeout(resume, Math.max(1000, 4 * (performance.now() - start))));
    }
    busy = false;
  }

  function expectHeartbeat() {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => { setOffline(true); refresh(); connect(); }, SILENCE_MS);
  }

  // A hidden tab lets go of its stream, because a browser opens only six connections to one server.
  function connect() {
    events?.close();
    clearTimeout(watchdog);
    if (document.hidden) return;
    events = new EventSource("/live");
    events.onopen = events.onmessage = () => { expectHeartbeat(); refresh(); };
    events.onerror = () => setOffline(true);
    expectHeartbeat();
  }

  connect();
  document.addEventListener("visibilitychange", connect);
  document.addEventListener("acted", refresh);
})();
