// One map, with hover, click, lasso and zoom. It lasts through reruns, so another channel keeps the zoom.

import { html, once } from "./dom.js";
import { paint } from "./dots.js";

const REACH = 14; // pixels from the pointer, within which a dot answers
const WHOLE = { x: 0.5, y: 0.5, scale: 1 };

export default function ({ data, parentElement, setTriggerValue }) {
  once(parentElement, () => new MapView(parentElement)).show(data, (what) => setTriggerValue("clicked", what));
}

class MapView {
  constructor(parent) {
    const button = (text, title, onclick) => html("button", { title, onclick }, text);
    this.canvas = html("canvas", { role: "img" });
    this.legend = html("div", { className: "keys" });
    this.tip = html("div", { className: "tip" });
    this.root = html("div", { className: "view map" }, this.canvas, this.legend, this.tip,
      html("div", { className: "zoom" },
        button("−", "Zoom out", () => this.zoom(1 / 1.4)), button("+", "Zoom in", () => this.zoom(1.4)),
        button("Fit", "Show all", () => this.look(WHOLE))));
    parent.append(this.root);
    this.camera = WHOLE;

    const at = ({ offsetX, offsetY }) => [offsetX, offsetY];
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.trail = [at(event)];
    };
    this.canvas.onpointermove = (event) => (this.trail ? this.drag(at(event)) : this.hover(at(event)));
    this.canvas.onpointerup = () => this.release();
    this.canvas.onpointercancel = () => (this.trail = null);
    this.canvas.onpointerleave = () => this.hover();
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey) return; // the wheel scrolls the page
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, at(event));
    };
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  show(data, report) {
    Object.assign(this, { data, report, diamonds: new Set(data.diamonds) });
    this.canvas.ariaLabel = data.label;
    this.legend.replaceChildren(...data.legend.map(({ name, colours, ends }) => ends
      ? html("span", {}, html("b", {}, name), ends[0], html("u", { style: `background: linear-gradient(90deg, ${colours})` }), ends[1])
      : html("span", {}, html("i", { style: `background: ${colours[0]}` }), name)));
    this.hover();
    this.draw();
  }

  /** Pixels across and down for the whole map, which runs from 0 to 1. */
  get span() {
    return [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => 0.93 * side * this.camera.scale);
  }

  look(camera) {
    this.camera = camera;
    this.draw();
  }

  /** What is under the pixel `[left, top]` stays there. */
  zoom(factor, [left, top] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const [{ x, y, scale }, [across, down], moved] = [this.camera, this.span, 1 - 1 / factor];
    if (scale * factor <= 1) return this.look(WHOLE);
    const [right, below] = [left - this.canvas.clientWidth / 2, top - this.canvas.clientHeight / 2];
    this.look({ x: x + (moved * right) / across, y: y - (moved * below) / down, scale: scale * factor });
  }

  draw() {
    const { clientWidth, clientHeight } = this.canvas;
    const [{ x, y, scale }, [across, down]] = [this.camera, this.span];
    this.places = this.data.points.map((point) => [clientWidth / 2 + (point[0] - x) * across, clientHeight / 2 - (point[1] - y) * down]);
    const context = paint(this.canvas, this.places, this.data.groups, (this.data.size / 2) * Math.min(scale, 4) ** 0.3, this.diamonds);
    if (!this.data.lasso || !this.trail) return;
    context.setLineDash([4, 3]);
    Object.assign(context, { strokeStyle: getComputedStyle(this.root).color, globalAlpha: 1 }).stroke(outline(this.trail));
  }

  drag(pointer) {
    const [[left, top], [across, down], { x, y, scale }] = [this.trail.at(-1), this.span, this.camera];
    this.trail.push(pointer);
    this.hover();
    this.look(this.data.lasso ? this.camera : { x: x - (pointer[0] - left) / across, y: y + (pointer[1] - top) / down, scale });
  }

  release() {
    const { trail, places } = this;
    if (!trail) return;
    this.trail = null;
    if (this.data.lasso) {
      const [region, context] = [outline(trail), new OffscreenCanvas(1, 1).getContext("2d")];
      this.report({ rows: [...places.keys()].filter((row) => context.isPointInPath(region, ...places[row])) });
    } else if (trail.every((pointer) => distance(pointer, trail[0]) < 4) && this.near(trail[0]) >= 0) {
      this.report({ rows: [this.near(trail[0])] });
    }
  }

  near(pointer) {
    const distances = this.places.map((place) => distance(place, pointer));
    return distances.indexOf(Math.min(...distances, REACH));
  }

  hover(pointer) {
    this.tip.textContent = (pointer && this.data.hover[this.near(pointer)]) ?? "";
    this.canvas.style.cursor = this.data.lasso ? "crosshair" : this.tip.textContent ? "pointer" : "grab";
    if (!pointer) return;
    this.tip.style.left = `${Math.min(pointer[0] + 14, this.root.clientWidth - this.tip.offsetWidth - 8)}px`;
    this.tip.style.top = `${Math.min(pointer[1] + 18, this.root.clientHeight - this.tip.offsetHeight - 8)}px`;
  }
}

const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
const outline = (trail) => new Path2D(`M${trail.join("L")}Z`);
