// Many small maps as buttons. They are painted again only when their dots change, and not when another is chosen.

import { html, once } from "./dom.js";
import { paint } from "./dots.js";

export default function ({ data: { maps, groups, chosen }, parentElement, setTriggerValue }) {
  const root = once(parentElement, () => parentElement.appendChild(html("div", { className: "maps" })));
  root.onclick = ({ target }) => target.closest("button") && setTriggerValue("clicked", target.closest("button").value);
  const shown = JSON.stringify([maps, groups]);
  if (shown !== root.shown) {
    root.shown = shown;
    root.watcher?.disconnect();
    root.watcher = new ResizeObserver((resized) => resized.forEach(({ target }) => target.draw()));
    root.replaceChildren(...maps.map(({ name, title, picture, points }) => {
      const canvas = html("canvas");
      canvas.draw = () => {
        const [across, down] = [canvas.clientWidth - 4, canvas.clientHeight - 4];
        paint(canvas, points.map(([x, y]) => [2 + x * across, 2 + (1 - y) * down]), groups, 1.4);
      };
      root.watcher.observe(canvas);
      return html("button", { value: name, title: picture ? `${name}\n${title}` : name, ariaLabel: name },
        html("span", {}, title), html("div", { innerHTML: picture }, canvas));
    }));
  }
  for (const button of root.children) button.ariaPressed = button.value === chosen;
}
