// The explorer's small charts. Every bar is a button, and a drag across a histogram picks a range of bins.

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function barButton(bar, chart, tallest) {
  const button = element("button", bar.is_chosen ? "bar chosen" : "bar");
  button.title = `${bar.label}: ${bar.count.toLocaleString("en")} of ${bar.total.toLocaleString("en")}`;
  button.setAttribute("aria-label", `${chart.column} ${button.title}`);
  button.setAttribute("aria-pressed", bar.is_chosen);
  for (const part of ["total", "count"]) {
    const fill = button.appendChild(element("span", part));
    fill.style.setProperty("--share", bar[part] ? `max(2px, ${(100 * bar[part]) / tallest[part]}%)` : "0px");
  }
  if (!chart.is_histogram) {
    button.append(element("bdi", "label", bar.label), element("span", "figure", bar.count.toLocaleString("en")));
  }
  return button;
}

function draw(chart, pick) {
  // A histogram fills its height, so that a few rows' shape can be compared with that of all the rows behind it.
  const most = (part) => Math.max(1, ...chart.bars.map((bar) => bar[part]));
  const tallest = { total: most("total"), count: most(chart.is_histogram ? "count" : "total") };
  const buttons = chart.bars.map((bar) => barButton(bar, chart, tallest));
  const bars = element("div", chart.is_histogram ? "histogram" : "categories");
  bars.classList.toggle("has-choice", chart.bars.some((bar) => bar.is_chosen));
  bars.append(...buttons);

  let start = null;
  const binAt = (event) => {
    const { left, width } = bars.getBoundingClientRect();
    return Math.min(buttons.length - 1, Math.max(0, Math.floor(((event.clientX - left) / width) * buttons.length)));
  };
  const mark = (end) =>
    buttons.forEach((button, at) => button.classList.toggle("dragged", start !== null && (at - start) * (at - end) <= 0));
  // A pointer's pick in a histogram is made when it is released. A click with no `detail` comes from the keyboard.
  buttons.forEach((button, at) => (button.onclick = (event) => (!chart.is_histogram || !event.detail) && pick(at, at)));
  if (chart.is_histogram) {
    bars.onpointerdown = (event) => {
      start = binAt(event);
      bars.setPointerCapture(event.pointerId);
    };
    bars.onpointermove = (event) => mark(binAt(event));
    bars.onpointerup = bars.onpointercancel = (event) => {
      if (start !== null && event.type === "pointerup") pick(start, binAt(event));
      start = null;
    };
  }

  const figure = element("figure", "chart");
  const axis = element("div", "axis");
  axis.append(...[chart.ends[0], chart.note, chart.ends[1]].map((text) => element("span", "", text)));
  figure.append(element("figcaption", "", chart.column), bars, axis);
  return figure;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".charts") ?? parentElement.appendChild(element("div", "charts"));
  const focused = [...root.querySelectorAll("button")].indexOf(parentElement.activeElement);
  root.replaceChildren(
    ...data.map((chart) => draw(chart, (first, last) => setTriggerValue("picked", { column: chart.column, first, last }))),
  );
  root.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}
