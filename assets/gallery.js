// A grid of still pictures.

import { html, legend, picture, themeOf } from "./scene.js";

export default function ({ data: { scenes, clickable, width }, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".gallery") ?? parentElement.appendChild(html("div", { className: "gallery" }));
  const theme = themeOf(root);
  const tiles = scenes.map((scene, position) => {
    const dot = scene.dot ? html("i", { style: `background: ${scene.dot}` }) : "";
    const onclick = clickable ? () => setTriggerValue("clicked", position) : null;
    return html(clickable ? "button" : "div", { className: "tile", title: `${scene.title}\n${scene.note}`, onclick },
      picture(scene, theme), html("b", {}, scene.title), html("span", {}, dot, scene.note));
  });
  root.replaceChildren(
    html("div", { className: "tiles", style: `grid-template-columns: repeat(auto-fill, minmax(${width}px, 1fr))` }, ...tiles),
    html("div", { className: "legend" }, scenes[0]?.legend ? legend(scenes[0].legend, theme) : ""));
}
