// Saves one file: `text` as it is, the Plotly figure with the key `chart`, or `scenes` on white.

import { FONT, PAPER, html, legend, picture, svg } from "./scene.js";

const saved = new Set();

export default async function ({ data: { id, name, format, text, chart, scenes } }) {
  if (saved.has(id)) return;
  saved.add(id);
  const drawn = async () => (chart ? await plotted(chart) : new XMLSerializer().serializeToString(sheet(scenes)));
  let file = new Blob([text ?? (await drawn())], { type: text ? "" : "image/svg+xml" });
  if (format === "png") file = await rasterised(file);
  html("a", { href: URL.createObjectURL(file), download: `${name}.${format}` }).click();
}

async function plotted(key) {
  const plot = document.querySelector(`.st-key-${key.replace(/[^\w-]/g, "-")} .js-plotly-plot`);
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  const text = await Plotly.toImage(plot, { format: "svg", imageDataOnly: true, ...size });
  return text.replaceAll('<g class="shapelayer"', '$& stroke-linecap="round"'); // as page.css has it
}

function sheet(scenes) {
  const columns = Math.min(scenes.length, 4);
  const [cellWidth, cellHeight, titleHeight] = columns === 1 ? [900, 600, 24] : [330, 250, 30];
  const [width, top] = [columns * cellWidth, Math.ceil(scenes.length / columns) * cellHeight];
  const cells = scenes.flatMap((scene, position) => {
    const [x, y] = [(position % columns) * cellWidth, Math.floor(position / columns) * cellHeight];
    const title = [scene.title, scene.note].filter(Boolean).join(" · ");
    return [
      picture(scene, PAPER, { x, y, width: cellWidth, height: cellHeight - titleHeight }),
      svg("text", { x: x + cellWidth / 2, y: y + cellHeight - 12, "text-anchor": "middle", "font-size": 13 }, title),
    ];
  });
  const key = scenes[0].legend ? [legend(scenes[0].legend, PAPER, { x: 8, y: top })] : [];
  const height = top + 52 * key.length;
  const paper = svg("rect", { width, height, fill: PAPER.surface });
  return svg("svg", { width, height, "font-family": FONT, fill: PAPER.ink }, paper, ...cells, ...key);
}

async function rasterised(file) {
  const image = html("img", { src: URL.createObjectURL(file) });
  await image.decode();
  const canvas = new OffscreenCanvas(3 * image.width, 3 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
