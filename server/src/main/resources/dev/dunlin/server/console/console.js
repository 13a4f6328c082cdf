// What HTML cannot do by itself: keeping a page fresh, drawing charts, local times, the theme, and copying.
"use strict";

const REFRESH_MILLIS = 2000;
/** A page that is slow to make is asked for less often, so that it takes at most this share of the server's time. */
const REFRESH_SHARE = 0.02;
const OUTPUT_CHARS = 1_000_000;

const root = document.documentElement;
const on = (name, listener) => document.addEventListener(name, listener, true);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
if (localStorage.theme) root.dataset.theme = localStorage.theme;

// Updates change only what differs, so focus, ticks, typed text, open dialogs and scrolling survive them.

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!(old.hasAttribute("data-keep") && fresh.hasAttribute("data-keep")) && !old.isEqualNode(fresh)) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    morphChildren(old, fresh);
  }
}

function morphChildren(parent, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const byId = new Map();
  for (const child of [...parent.children].filter((child) => child.id)) {
    if (wanted.has(child.id)) byId.set(child.id, child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? byId.get(child.id) : next?.id ? null : next;
    const kept = match?.nodeName === child.nodeName;
    if (kept) morph(match, child);
    if (kept && match === next) next = next.nextSibling;
    else parent.insertBefore(kept ? match : child, next);
  }
  while (next?.nextSibling) next.nextSibling.remove();
  next?.remove();
}

htmx.defineExtension("morph", {
  handleSwap(style, target, fragment) {
    if (style !== "morph") return false;
    morphChildren(target, fragment);
    return [...target.children];
  },
});

let askedAt = 0;
let dueAt = Date.now() + REFRESH_MILLIS;
const refresh = () => htmx.trigger("#main", "refresh");

setInterval(() => {
  const watched = !document.hidden && getSelection().isCollapsed;
  if (watched && Date.now() >= dueAt && document.querySelector("[data-live]")) refresh();
}, 250);

on("htmx:beforeRequest", (event) => {
  if (event.target.id === "main") {
    askedAt = Date.now();
    dueAt = Infinity;
  } else if (document.hidden && event.target.matches(".cursor[hx-get*=offset]")) {
    event.preventDefault();
  }
});

on("htmx:afterRequest", ({ target, detail: { xhr } }) => {
  const stale = document.getElementById("stale");
  if (target.id === "main") {
    const millis = Number(xhr.getResponseHeader("Server-Timing")?.split("=")[1] ?? 0);
    dueAt = askedAt + Math.max(REFRESH_MILLIS, millis / REFRESH_SHARE);
    if (xhr.status === 200) stale.hidden = true;
    else if (xhr.status >= 429) stale.hidden = false;
  }
});

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  on(failure, () => document.getElementById("stale")?.removeAttribute("hidden"));
}

// The server says so when a form has done its work.
on("changed", ({ target }) => {
  target.reset?.();
  all(":popover-open").forEach((dialog) => dialog.hidePopover());
  refresh();
});

// A secret is shown once, and the list behind its dialog then has a new entry.
on("toggle", ({ target, newState }) => {
  if (!target.popover || newState !== "closed") return;
  if (target.querySelector(".secret")) refresh();
  target.querySelector(".outcome")?.replaceChildren();
});

on("click", async ({ target }) => {
  if (target.closest("#theme")) {
    const dark = getComputedStyle(root).getPropertyValue("--theme") === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
    drawCharts();
  } else if (target.matches("[data-copy]")) {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
  }
});

// Charts

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const full = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const minutes = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const seconds = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const moments = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" }); // as in ISO 8601

function newChart(figure, box) {
  const { unit } = figure.dataset;
  const keys = all(".key", figure);
  const style = (element, part) => getComputedStyle(element, part);
  const tint = (key) => style(key, "::before").backgroundColor;
  const axis = { stroke: () => style(box).color, font: `11px ${style(box).fontFamily}`, ticks: { show: false } };
  const showValues = ({ data, cursor }) =>
    keys.forEach((key, i) => {
      const value = data[i + 1].at(cursor.idx ?? -1);
      key.lastChild.textContent = value === undefined ? "" : full.format(value) + unit;
    });
  const options = {
    width: box.clientWidth,
    height: box.clientHeight,
    padding: [8, 26, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_, least, most) => [0, unit === "%" ? 100 : Math.max(most ?? 0, 4) * 1.1] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: 80,
        grid: { show: false },
        values: (chart, ticks, index, space, step) => ticks.map((at) => (step < 60 ? seconds : minutes).format(at * 1000)),
      },
      {
        ...axis,
        size: 48,
        incrs: [...Array(10).keys()].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power)),
        space: 22,
        grid: { stroke: () => style(figure).borderTopColor, width: 1 },
        values: (_, ticks) => ticks.map((value) => compact.format(value) + (unit === "%" ? unit : "")),
      },
    ],
    series: [
      {},
      ...keys.map((key) => ({
        width: 1.5,
        points: { show: false },
        stroke: () => tint(key),
        fill: () => tint(key).replace(")", ", 0.1)"),
      })),
    ],
    hooks: { setCursor: [showValues], setData: [showValues] },
  };
  const chart = new uPlot(options, [[], ...keys.map(() => [])], box);
  new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height: box.clientHeight })).observe(box);
  return chart;
}

function drawCharts() {
  for (const figure of all("[data-series]")) {
    const box = figure.querySelector(".plot");
    box.chart ??= newChart(figure, box);
    box.chart.setData(JSON.parse(figure.dataset.series));
  }
}

function enliven() {
  drawCharts();
  for (const time of all("time")) {
    time["clock" in time.dataset ? "textContent" : "title"] = moments.format(new Date(time.dateTime));
  }
}

function trimOutput() {
  for (const output of all(".terminal[data-keep] pre")) {
    for (let chars = output.textContent.length; chars > OUTPUT_CHARS; output.firstChild.remove()) {
      chars -= output.firstChild.textContent.length;
    }
  }
}

on("DOMContentLoaded", enliven);
on("htmx:afterSwap", ({ target }) => (target.id === "main" ? enliven() : trimOutput()));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
