// The interactive drawing of a scene (capsmodel/plots/drawing/scene.py).
// One network lives as long as the component, and a rerun only restyles it.

import "../vis/vis-network.min.js";
import { html, once } from "./dom.js";

export default function ({ data, parentElement, setTriggerValue }) {
  const view = once(parentElement, () => new View(parentElement));
  view.show(data, (what) => setTriggerValue("clicked", what));
  return () => setTimeout(() => view.root.isConnected || view.close());
}

class View {
  constructor(parent) {
    const zoom = (text, title, onclick) => html("button", { title, onclick }, text);
    const scaleBy = (factor) => () => this.network.moveTo({ scale: this.network.getScale() * factor });
    const canvas = html("div", { className: "network" });
    this.legend = html("div", { className: "legend" });
    this.tip = html("div", { className: "tip" });
    this.numbers = zoom("Numbers", "Write each node's number or name beside it", () => this.onClick({ numbered: !this.data.numbered }));
    this.root = html("div", { className: "view", role: "group" },
      canvas, this.legend, this.tip,
      html("div", { className: "zoom" }, this.numbers,
        zoom("−", "Zoom out", scaleBy(1 / 1.4)), zoom("+", "Zoom in", scaleBy(1.4)), zoom("Fit", "Show all", () => this.fit())));
    parent.append(this.root);

    // The wheel scrolls the page, and zooms only with Ctrl (which a pinch also sends).
    canvas.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
    this.network = new vis.Network(canvas, {}, { layout: { improvedLayout: false } });
    this.network.on("beforeDrawing", (context) => this.data && !this.data.scene.is_molecule && this.stroke(context));
    this.network.on("afterDrawing", (context) => this.data && this.annotate(context));
    this.network.on("click", ({ pointer }) => this.onClick(this.nodeNear(pointer.DOM)?.id ?? -1));
    canvas.onpointermove = ({ offsetX: x, offsetY: y, buttons }) => this.hover(buttons ? null : { x, y });
    canvas.onpointerleave = () => this.hover();
    this.network.on("resize", () => this.data && this.fit());
  }

  show(data, onClick) {
    const { scene, network, height } = data;
    const style = getComputedStyle(this.root);
    const [ink, surface] = ["text", "background"].map((name) => style.getPropertyValue(`--st-${name}-color`).trim());
    const shape = JSON.stringify([scene.discs.map(([x, y]) => [x, y]), network.nodes.map((node) => node.id), network.edges, ink]);
    const isNew = shape !== this.shape;
    if (isNew) this.network.setData({}); // before the marks change, as vis may redraw at any call
    Object.assign(this, { data, onClick, shape, ink, surface, font: style.fontFamily });
    this.marks = scene.discs.map(([x, y, ...look]) => ({ x, y, look }));
    // The edges of a graph whose nodes can be dragged are vis's own.
    this.strokes = network.edges.length ? [] : scene.strokes.map(([path, ...look]) => [new Path2D(path), ...look]);
    this.root.style.height = `${height}px`;
    this.numbers.ariaPressed = data.numbered;
    this.root.ariaLabel = data.label;
    this.legend.innerHTML = data.legend; // from svg.py, which escapes users' text
    if (isNew) this.load(scene, network);
    else if (String(scene.frame) !== this.frame) this.fit();
    this.network.redraw();
  }

  load(scene, network) {
    const { interaction, physics } = JSON.parse(network.options);
    const [, width, opacity] = scene.strokes[0] ?? [];
    this.network.setOptions({ physics, interaction, edges: { smooth: false, chosen: false, color: { color: this.ink, opacity } } });
    // Each node reads its mark when it is drawn: restyling thousands through vis takes a second.
    const nodes = network.nodes.map(({ id }, row) => ({
      id, x: this.marks[row].x, y: this.marks[row].y, shape: "custom", size: 16,
      ctxRenderer: ({ ctx, x, y }) => ({ drawNode: () => this.disc(ctx, Object.assign(this.marks[row], { x, y })) }),
    }));
    this.network.setData({ nodes, edges: network.edges });
    this.hover();
    this.fit();
    this.network.setOptions({ edges: { width: this.visible(width ?? 1) } });
  }

  close() {
    this.network?.destroy();
    this.network = this.data = null;
  }

  fit() {
    const [left, top, width, height] = this.data.scene.frame;
    const { clientWidth, clientHeight } = this.root.firstChild;
    const scale = Math.min((clientWidth - 16) / width, (clientHeight - 16) / height, 1.6);
    this.frame = String(this.data.scene.frame);
    if (scale > 0) this.network.moveTo({ position: { x: left + width / 2, y: top + height / 2 }, scale });
  }

  /** Zoomed far out, nodes and lines keep a size that can be seen. */
  get magnification() {
    return Math.max(1, 0.25 / this.network.getScale());
  }

  visible(lineWidth) {
    return Math.max(lineWidth, 0.8 / this.network.getScale());
  }

  disc(context, { x, y, look: [radius, colour, opacity, outline, outlineWidth, dashed] }) {
    context.beginPath();
    context.arc(x, y, radius * this.magnification, 0, 2 * Math.PI);
    context.setLineDash(dashed ? [3, 3] : []);
    const lineWidth = outlineWidth > 1 ? Math.max(outlineWidth, 1.5 / this.network.getScale()) : this.magnification;
    if (!this.data.scene.is_molecule) Object.assign(context, { fillStyle: this.surface, globalAlpha: 1 }).fill();
    Object.assign(context, { fillStyle: colour, globalAlpha: opacity }).fill();
    Object.assign(context, { strokeStyle: this.ink, globalAlpha: outline, lineWidth }).stroke();
    context.globalAlpha = 1;
  }

  stroke(context) {
    context.save();
    for (const [path, width, opacity, colour, dashed] of this.strokes) {
      const [style, lineCap] = [colour || this.ink, dashed ? "butt" : "round"];
      Object.assign(context, { strokeStyle: style, fillStyle: style, globalAlpha: opacity, lineWidth: this.visible(width), lineCap });
      context.setLineDash(dashed ? [7, 4] : []);
      context[width ? "stroke" : "fill"](path);
    }
    context.restore();
  }

  annotate(context) {
    if (this.data.scene.is_molecule) this.stroke(context);
    for (const [disc, x, y, text, size, colour, anchor, angle, isAside] of this.data.scene.texts) {
      if (size * this.network.getScale() < 5) continue;
      context.save();
      context.translate(this.marks[disc].x + x, this.marks[disc].y + y);
      context.rotate((angle * Math.PI) / 180);
      Object.assign(context, {
        font: `${isAside ? 400 : 600} ${size}px ${this.font}`, fillStyle: colour || this.ink, globalAlpha: isAside ? 0.8 : 1,
        textAlign: anchor === "middle" ? "center" : anchor, textBaseline: "alphabetic",
      }).fillText(text, 0, 0.35 * size);
      context.restore();
    }
  }

  /** vis's own hit test needs the pointer on a node, which may be a few pixels wide. */
  nodeNear(pointer) {
    const { x, y } = this.network.DOMtoCanvas(pointer);
    const distances = this.marks.map((mark) => Math.hypot(mark.x - x, mark.y - y));
    const least = Math.min(...distances);
    if (least < Math.max(18, 10 / this.network.getScale())) return this.data.network.nodes[distances.indexOf(least)];
  }

  hover(pointer) {
    this.tip.textContent = (pointer && this.nodeNear(pointer)?.hover) ?? "";
    this.root.style.cursor = this.tip.textContent ? "pointer" : "";
    if (!pointer) return;
    this.tip.style.left = `${Math.min(pointer.x + 14, this.root.clientWidth - this.tip.offsetWidth - 8)}px`;
    this.tip.style.top = `${Math.min(pointer.y + 18, this.root.clientHeight - this.tip.offsetHeight - 8)}px`;
  }
}
