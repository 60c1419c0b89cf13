// The interactive drawing. One network lives as long as the component, and a rerun only restyles it.

import "../vis/vis-network.min.js";
import { FONT, bounds, html, legend, marks, pen, themeOf } from "./scene.js";

const views = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  const view = views.get(parentElement);
  view.show(data, (node) => setTriggerValue("clicked", node));
  return () => setTimeout(() => view.root.isConnected || view.close());
}

class View {
  constructor(parent) {
    const zoom = (text, title, onclick) => html("button", { title, onclick }, text);
    const scaleBy = (factor) => () => this.network.moveTo({ scale: this.network.getScale() * factor });
    const canvas = html("div", { className: "network" });
    this.legend = html("div", { className: "legend" });
    this.tip = html("div", { className: "tip" });
    this.root = html("div", { className: "view", role: "group" },
      canvas, this.legend, this.tip,
      html("div", { className: "zoom" },
        zoom("−", "Zoom out", scaleBy(1 / 1.4)), zoom("+", "Zoom in", scaleBy(1.4)), zoom("Fit", "Show all", () => this.fit())));
    parent.append(this.root);

    // The wheel scrolls the page, and zooms only with Ctrl (which a pinch also sends).
    canvas.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);
    this.network = new vis.Network(canvas, {}, { layout: { improvedLayout: false } });
    this.network.on("beforeDrawing", (context) => this.data && !this.data.scene.molecule && this.stroke(context));
    this.network.on("afterDrawing", (context) => this.data && this.annotate(context));
    this.network.on("click", ({ pointer }) => this.onClick(this.nodeNear(pointer.DOM)?.id ?? -1));
    canvas.onpointermove = ({ offsetX: x, offsetY: y, buttons }) => this.hover(buttons ? null : { x, y });
    canvas.onpointerleave = () => this.hover();
    this.network.on("resize", () => this.data && this.fit());
  }

  show(data, onClick) {
    const { scene, network, height } = data;
    const theme = themeOf(this.root);
    const shape = [scene.strokes, scene.x, network.nodes.map((node) => node.id), theme.ink].join();
    const isNew = shape !== this.shape;
    if (isNew) this.network.setData({}); // before the marks change, as vis may redraw at any call
    Object.assign(this, { data, onClick, shape, marks: marks(scene, theme), pen: pen(scene, theme) });
    this.root.style.height = `${height}px`;
    this.root.ariaLabel = `Drawing of ${scene.x.length} nodes. ${scene.legend?.title ?? ""}`;
    this.legend.replaceChildren(scene.legend ? legend(scene.legend, theme) : "");
    if (isNew) this.load(scene, network);
    else this.network.redraw();
  }

  load(scene, network) {
    const { interaction, physics } = JSON.parse(network.options);
    this.path = new Path2D(network.edges.length ? "" : scene.strokes);
    this.network.setOptions({ physics, interaction, edges: { smooth: false, chosen: false, color: this.pen.colour } });
    // Each node reads its mark when it is drawn: restyling thousands through vis takes a second.
    const nodes = network.nodes.map(({ id }, row) => ({
      id, x: scene.x[row], y: scene.y[row], shape: "custom", size: 16,
      ctxRenderer: ({ ctx, x, y }) => ({ drawNode: () => this.disc(ctx, Object.assign(this.marks[row], { x, y })) }),
    }));
    this.network.setData({ nodes, edges: network.edges });
    this.hover();
    this.fit();
    this.network.setOptions({ edges: { width: this.lineWidth } });
  }

  close() {
    this.network?.destroy();
    this.network = this.data = null;
  }

  fit() {
    const { centreX, centreY, width, height } = bounds(this.data.scene);
    const { clientWidth, clientHeight } = this.root.firstChild;
    const scale = Math.min((clientWidth - 16) / width, (clientHeight - 16) / height, 1.6);
    if (scale > 0) this.network.moveTo({ position: { x: centreX, y: centreY }, scale });
  }

  /** Zoomed far out, nodes and lines keep a size that can be seen. */
  get magnification() {
    return Math.max(1, 0.25 / this.network.getScale());
  }

  get lineWidth() {
    return Math.max(this.pen.width, 0.8 / this.network.getScale());
  }

  disc(context, { x, y, radius, fill, outline, outlineWidth, dashed }) {
    context.beginPath();
    context.arc(x, y, radius * this.magnification, 0, 2 * Math.PI);
    context.setLineDash(dashed ? [3, 3] : []);
    const lineWidth = outlineWidth > 1 ? Math.max(outlineWidth, 1.5 / this.network.getScale()) : this.magnification;
    Object.assign(context, { fillStyle: fill, strokeStyle: outline, lineWidth });
    context.fill();
    context.stroke();
  }

  stroke(context) {
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: this.pen.colour, lineWidth: this.lineWidth, lineCap: "round" }).stroke(this.path);
  }

  annotate(context) {
    if (this.data.scene.molecule) this.stroke(context);
    if (this.pen.fontSize * this.network.getScale() < 5) return;
    Object.assign(context, { font: `600 ${this.pen.fontSize}px ${FONT}`, textAlign: "center", textBaseline: "alphabetic" });
    for (const { x, y, text, ink } of this.marks) {
      context.fillStyle = ink;
      context.fillText(text, x, y + 0.35 * this.pen.fontSize);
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
