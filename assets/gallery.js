// A grid of still pictures. The markup comes from capsmodel/plots/drawing/svg.py, which escapes users' text.

import { html, once } from "./dom.js";

export default function ({ data: { tiles, legend, clickable, width, chosen }, parentElement, setTriggerValue }) {
  const root = once(parentElement, () => parentElement.appendChild(html("div", { className: "gallery" })));
  root.onclick = ({ target }) => target.closest("button") && setTriggerValue("clicked", Number(target.closest("button").value));
  // Tiles that are replaced between the press and the release of the mouse get no click.
  const shown = JSON.stringify([tiles, legend, clickable, width]);
  if (shown !== root.shown) fill(root, tiles, legend, clickable, width);
  root.shown = shown;
  root.querySelectorAll("button").forEach((tile, place) => (tile.ariaCurrent = place === chosen));
}

function fill(root, tiles, legend, clickable, width) {
  const cells = tiles.map(({ picture, title, note, dot, omission }, value) =>
    html(clickable ? "button" : "div", { className: "tile", title: `${title}\n${note}\n${omission}`.trim(), value, innerHTML: picture },
      html("b", {}, title), html("span", {}, dot ? html("i", { style: `background: ${dot}` }) : "", note)));
  root.replaceChildren(
    html("div", { className: "tiles", style: `grid-template-columns: repeat(auto-fill, minmax(${width}px, 1fr))` }, ...cells),
    html("div", { className: "legend", innerHTML: legend }));
}
