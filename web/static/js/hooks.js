import { explain, get } from "./api.js";
import { createContext, useContext, useEffect, useLayoutEffect, useRef, useState } from "./lib.js";

// { session, operator, status, connected, config, refresh }, provided by the shell.
export const BoxContext = createContext(null);
export const useBox = () => useContext(BoxContext);

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A ref that always holds this render's value, for callbacks that outlive the render.
export function useLatest(value) {
  const ref = useRef();
  ref.current = value;
  return ref;
}

// Runs `load` now and again `everyMs` after each answer, so that requests never pile up.
// An error keeps the last data.
export function useLoader(load, keys, everyMs) {
  const [result, setResult] = useState({});
  const [reloads, setReloads] = useState(0);
  const latest = useLatest(load);
  useEffect(() => {
    let wanted = true;
    (async () => {
      while (wanted) {
        const outcome = await latest.current().then(
          (data) => ({ data, error: null }),
          (error) => ({ error: explain(error) }),
        );
        if (wanted) setResult((before) => ({ ...before, ...outcome }));
        if (!everyMs) return;
        await sleep(everyMs);
      }
    })();
    return () => (wanted = false);
  }, [JSON.stringify(keys), everyMs, reloads]);
  return { ...result, reload: () => setReloads((count) => count + 1) };
}

export const useApi = (path, query, everyMs) => useLoader(() => get(path, query), [path, query], everyMs);

// Newest-first lists, a page at a time.
export function usePages(path, query, limit, everyMs) {
  const filter = JSON.stringify(query);
  const [place, setPlace] = useState({ filter, befores: [] });
  const befores = place.filter === filter ? place.befores : [];
  const loaded = useApi(path, { ...query, limit, before: befores.at(-1) }, everyMs);
  const rows = loaded.data && Object.values(loaded.data)[0];
  const turn = (to) => () => setPlace({ filter, befores: to });
  return {
    ...loaded,
    rows,
    newer: befores.length ? turn(befores.slice(0, -1)) : null,
    older: rows?.length === limit ? turn([...befores, rows.at(-1).id]) : null,
  };
}

// A choice that this browser remembers.
export function useRemembered(key, initial) {
  const [value, setValue] = useState(() => JSON.parse(localStorage.getItem(key)) ?? initial);
  const remember = (next) => {
    localStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, remember];
}

export function useSettled(value, delayMs = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useListener(target, type, listener) {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const relay = (event) => latest.current(event);
    target.addEventListener(type, relay);
    return () => target.removeEventListener(type, relay);
  }, [type]);
}

// Single-key shortcuts, except while somebody is typing or a dialog is open.
export function useKeys(actions) {
  useListener(window, "keydown", (event) => {
    const busy = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
    const action = actions[event.key];
    if (!action || busy || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

export function useSize(ref) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) }),
    );
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return size;
}
