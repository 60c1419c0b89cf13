/** Fill a canvas with dots at `places`, in pixels. `groups` pairs each colour with its rows, the topmost last. */
export function paint(canvas, places, groups, radius, diamonds = new Set()) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const [context, tip] = [canvas.getContext("2d"), 1.7 * radius];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.globalAlpha = 0.8;
  for (const areDiamonds of [false, true]) {
    for (const [colour, rows] of groups) {
      context.fillStyle = colour;
      for (const row of rows) {
        if (diamonds.has(row) !== areDiamonds) continue;
        const [x, y] = places[row];
        context.beginPath();
        if (areDiamonds) for (const corner of [[x - tip, y], [x, y - tip], [x + tip, y], [x, y + tip]]) context.lineTo(...corner);
        else context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }
  return context;
}
