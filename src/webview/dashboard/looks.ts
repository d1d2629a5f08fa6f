const COLOURS = ['blue', 'green', 'purple', 'yellow', 'red', 'foreground'];
const DASHES = [[], [7, 3], [2, 2], [8, 2, 2, 2], [4, 5], [12, 2]];
const HATCHES = ['', 'M0 8L8 0', 'M0 4H8', 'M0 0L8 8', 'M4 0V8', 'M0 4H8M4 0V8'];

export const themed = (name: string) => getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);

function canvasOf(width: number, height: number) {
  const canvas = document.createElement('canvas');
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** How a series is drawn. It differs from the others by its dashes or hatching, as well as by its colour. */
export function lookOf(index: number) {
  const colour = themed(`charts-${COLOURS[index]}`);
  const dashes = DASHES[index] ?? [];

  const tile = canvasOf(8, 8);
  Object.assign(tile, { fillStyle: colour, strokeStyle: themed('editor-background'), lineWidth: 1.5 });
  tile.fillRect(0, 0, 8, 8);
  tile.stroke(new Path2D(HATCHES[index]));
  const hatching = tile.createPattern(tile.canvas, 'repeat') as CanvasPattern;

  function swatch(kind: 'line' | 'bar'): HTMLCanvasElement {
    const pen = canvasOf(22, 10);
    Object.assign(pen, { fillStyle: hatching, strokeStyle: colour, lineWidth: 2 });
    pen.setLineDash(dashes);
    if (kind === 'line') pen.stroke(new Path2D('M0 5H22'));
    else {
      pen.resetTransform();
      pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    }
    return pen.canvas;
  }

  return { colour, hatching, swatch, dash: dashes.map((length) => length * devicePixelRatio) };
}
