// Paints a scene (dashboard/drawing/scene.py) as SVG. Text only ever goes in as text nodes.

export const FONT = '"Source Sans", Helvetica, Arial, sans-serif';
export const PAPER = { ink: "#1c2030", surface: "#ffffff" };

export function themeOf(element) {
  const read = (name) => getComputedStyle(element).getPropertyValue(`--st-${name}-color`).trim();
  return { ink: read("text"), surface: read("background") };
}

/** The colour `share` of the way from one #rrggbb to another. */
export function mix(from, to, share) {
  const channel = (at) => {
    const [a, b] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(a + (b - a) * share).toString(16).padStart(2, "0");
  };
  return `#${channel(1)}${channel(3)}${channel(5)}`;
}

export function html(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Full strength stops short of the pure colour, so that bonds and symbols stay legible on it. */
const shade = (tint, strength, theme) => mix(theme.surface, tint, 0.8 * strength);

/** How each node looks. */
export function marks(scene, theme) {
  const [ringed, unseen] = [new Set(scene.ringed), new Set(scene.unseen)];
  return scene.x.map((x, i) => {
    const fill = shade(scene.tint[i], scene.strength[i], theme);
    const outline = scene.molecule && !unseen.has(i) ? fill : mix(fill, theme.ink, 0.35);
    return {
      x, y: scene.y[i], radius: scene.radius[i], fill, text: scene.text[i], dashed: unseen.has(i),
      outline: ringed.has(i) ? theme.ink : outline,
      outlineWidth: ringed.has(i) ? 2.2 : 1,
      ink: mix(scene.ink[i] ?? theme.ink, theme.ink, 0.1 + 0.8 * scene.strength[i]),
    };
  });
}

/** How edges and text look. Bonds lie over the nodes, and plain edges under them. */
export function pen(scene, theme) {
  if (scene.molecule) return { colour: mix(theme.surface, theme.ink, 0.88), width: 1.6, fontSize: 15 };
  const crowding = Math.min(1, scene.edges / scene.x.length / 8);
  return { colour: mix(theme.surface, theme.ink, 0.42 - 0.24 * crowding), width: 1.5 - 0.7 * crowding, fontSize: 11 };
}

/** The frame around the nodes; never so small that a tiny graph is blown up. */
export function bounds({ x, y }) {
  const span = (values, least) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return [(low + high) / 2, Math.max(high - low + 56, least)];
  };
  const [[centreX, width], [centreY, height]] = [span(x, 260), span(y, 180)];
  return { centreX, centreY, width, height };
}

export function picture(scene, theme, attributes = {}) {
  const { centreX, centreY, width, height } = bounds(scene);
  const [nodes, line] = [marks(scene, theme), pen(scene, theme)];
  const pixel = Math.max(width, 1.6 * height) / (attributes.width ?? 220); // lines and nodes keep a size that can be seen
  const edges = svg("path", {
    d: scene.strokes, fill: "none", stroke: line.colour, "stroke-width": Math.max(line.width, 0.7 * pixel), "stroke-linecap": "round",
  });
  const discs = nodes.map((node) => svg("circle", {
    cx: node.x, cy: node.y, r: node.radius * Math.max(1, 0.18 * pixel), fill: node.fill, stroke: node.outline,
    "stroke-width": node.outlineWidth, "stroke-dasharray": node.dashed ? "3 3" : "none",
  }));
  const texts = nodes.filter((node) => node.text && (scene.molecule || pixel < 5)).map((node) =>
    svg("text", { x: node.x, y: node.y + 0.35 * line.fontSize, fill: node.ink }, node.text));
  return svg("svg", {
    viewBox: [centreX - width / 2, centreY - height / 2, width, height].join(" "),
    "font-family": FONT, "font-size": line.fontSize, "font-weight": 600, "text-anchor": "middle", ...attributes,
  }, ...(scene.molecule ? [...discs, edges] : [edges, ...discs]), ...texts);
}

export function legend({ title, colour, opposite, ticks }, theme, attributes = {}) {
  const [left, width, steps] = [8, 220, 44];
  const cells = Array.from({ length: steps }, (_, step) => {
    const tone = opposite ? (2 * step) / (steps - 1) - 1 : step / (steps - 1);
    const fill = shade(tone < 0 ? opposite : colour, Math.abs(tone), theme);
    return svg("rect", { x: left + (step * width) / steps, y: 19, width: width / steps + 0.5, height: 8, fill });
  });
  const labels = ticks.flatMap(([at, text]) => {
    const [x, end] = [left + at * width, at === 0 || at === 1];
    const anchor = at === 1 ? "end" : at === 0 ? "start" : "middle";
    const label = svg("text", { x: end ? x : Math.min(Math.max(x, left + 56), left + width - 58), y: 40, "text-anchor": anchor, opacity: 0.7 }, text);
    return end ? [label] : [label, svg("rect", { x, y: 17, width: 1, height: 12 })];
  });
  return svg("svg", { width: 480, height: 44, "font-family": FONT, "font-size": 12, fill: theme.ink, ...attributes },
    svg("text", { x: left, y: 12, "font-weight": 600 }, title), ...cells, ...labels);
}
