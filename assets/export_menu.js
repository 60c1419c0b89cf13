// The Export menu. It asks dashboard/downloads.py for a file, and never waits for a run of the page.

import { html, once } from "./dom.js";

export default function ({ data, parentElement }) {
  once(parentElement, () => new Menu(parentElement, data.formats)).data = data;
}

class Menu {
  constructor(parent, formats) {
    const items = formats.map((format) => html("button", { role: "menuitem", onclick: () => this.save(format) }, format));
    this.problem = html("p", { role: "alert" });
    this.list = html("div", { className: "formats", role: "menu", popover: "auto" }, ...items, this.problem);
    this.button = html("button", { className: "export", ariaHasPopup: "menu", popoverTargetElement: this.list }, "Export");
    this.list.addEventListener("beforetoggle", ({ newState }) => (newState === "open" ? this.place() : this.problem.replaceChildren()));
    parent.append(this.button, this.list);
  }

  place() {
    const { right, top, bottom } = this.button.getBoundingClientRect();
    const [over, under] = bottom + 200 < innerHeight ? [`${bottom + 4}px`, "auto"] : ["auto", `${innerHeight - top + 4}px`];
    this.list.style.inset = `${over} ${innerWidth - right}px ${under} auto`;
  }

  async save(format) {
    const { address, name, chart } = this.data;
    this.list.hidePopover();
    this.button.ariaBusy = true;
    try {
      const isPicture = format === "SVG" || format === "PNG";
      const figure = isPicture && chart && (chart.hasFigure ? await (await request(address, "figure")).json() : shown(chart.key));
      let file = await (await request(address, isPicture ? "SVG" : format)).blob();
      if (isPicture) file = new Blob([figure ? await plotted(figure, chart, await file.text()) : file], { type: "image/svg+xml" });
      if (format === "PNG") file = await rasterised(file);
      html("a", { href: URL.createObjectURL(file), download: `${name}.${format.toLowerCase()}` }).click();
    } catch (error) {
      this.problem.textContent = `Nothing was saved. ${error.message}`;
      if (this.list.isConnected) this.list.togglePopover(true);
    } finally {
      this.button.ariaBusy = false;
    }
  }
}

async function request(address, format) {
  const response = await fetch(new URL(`${address}/${format}`, document.baseURI)).catch(() => {
    throw new Error("The dashboard's server does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** The chart as the user has zoomed it. */
function shown(key) {
  const { data, layout } = document.querySelector(`.st-key-${key.replace(/[^\w-]/g, "-")} .js-plotly-plot`);
  return { data, layout };
}

/** The `sheet` with the figure under its title: in the paper's colours, with nothing selected, and with a legend. */
async function plotted({ data, layout }, { template, width }, sheet) {
  const isListed = (trace) => Boolean(trace.name) && trace.showlegend !== false;
  const { font, paper_bgcolor, plot_bgcolor } = template.layout;
  const margin = { l: 24, r: 24, t: Math.max(layout.margin?.t ?? 36, 12), b: 16 };
  const height = layout.height ?? 450;
  const figure = {
    data: data.map(({ selectedpoints, ...trace }) => ({ ...trace, showlegend: isListed(trace) })),
    layout: { ...layout, template, font, paper_bgcolor, plot_bgcolor, margin, selections: [], showlegend: data.some(isListed) },
  };
  if (!window.Plotly) await import("../plotly/plotly.min.js"); // Streamlit loads its own only for a page with a chart
  const parse = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const [page, plot] = [sheet, await Plotly.toImage(figure, { format: "svg", imageDataOnly: true, width, height })].map(parse);
  plot.querySelectorAll(".shapelayer path").forEach(fillDots);
  const [pageWidth, top] = ["width", "height"].map((side) => Number(page.getAttribute(side)));
  plot.setAttribute("x", (pageWidth - width) / 2);
  plot.setAttribute("y", top);
  page.setAttribute("height", top + height + 8);
  page.setAttribute("viewBox", `0 0 ${pageWidth} ${top + height + 8}`);
  page.append(plot);
  return new XMLSerializer().serializeToString(page);
}

/** A map's dots are strokes without length (see page.css), which some renderers leave out. They become discs. */
function fillDots(path) {
  const [points, r] = [path.getAttribute("d"), parseFloat(path.style.strokeWidth) / 2];
  if (!/^(M[-\d.e]+,[-\d.e]+Z)+$/.test(points)) return;
  path.setAttribute("d", points.replaceAll("Z", `m${-r},0a${r},${r} 0 0 0 ${2 * r},0a${r},${r} 0 0 0 ${-2 * r},0Z`));
  path.setAttribute("fill-rule", "nonzero");
  Object.assign(path.style, { fill: path.style.stroke, fillOpacity: path.style.strokeOpacity, stroke: "none" });
}

async function rasterised(file) {
  const image = html("img", { src: URL.createObjectURL(file) });
  await image.decode();
  const canvas = new OffscreenCanvas(3 * image.width, 3 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
