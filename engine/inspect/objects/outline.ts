import type { Size } from '../../media/raster.js'

/** Right, down, left and up. */
const MOVES = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
]

/**
 * The outline of each value but 0 in a plane, as SVG path data along the edges of pixels. Holes wind the other way.
 * It looks at one pixel in each square of `step` pixels.
 */
export function outlinesOf(plane: ArrayLike<number>, { width, height }: Size, step: number): Map<number, string> {
  const [columns, rows] = [Math.ceil(width / step), Math.ceil(height / step)]
  const middle = (cell: number, length: number): number => Math.min(length - 1, cell * step + (step >> 1))
  // A border of zeros spares the walk any check of bounds. A corner has the number of the cell below and right of it.
  const stride = columns + 2
  const cells = new Int32Array(stride * (rows + 2))
  for (let y = 0; y < rows; y++) {
    const row = middle(y, height) * width
    for (let x = 0; x < columns; x++) cells[(y + 1) * stride + x + 1] = plane[row + middle(x, width)]
  }
  /** For each heading, the cell ahead of a corner on the right. That on the left is the one before it in this list. */
  const ahead = [0, -1, -stride - 1, -stride]
  const walked = new Uint8Array(cells.length)
  const across = (corner: number): number => Math.min(width, ((corner % stride) - 1) * step)
  const down = (corner: number): number => Math.min(height, (Math.floor(corner / stride) - 1) * step)

  /** Follows an edge with the value on its right, from the top left corner of a cell. */
  function walk(start: number, value: number): string {
    let [path, corner, heading] = [`M${across(start)} ${down(start)}`, start, 0]
    do {
      if (heading === 0) walked[corner] = 1
      corner += MOVES[heading][0] + MOVES[heading][1] * stride
      const left = (heading + 3) % 4
      const next =
        cells[corner + ahead[heading]] !== value
          ? (heading + 1) % 4
          : cells[corner + ahead[left]] === value
            ? left
            : heading
      if (next !== heading) path += heading % 2 ? `V${down(corner)}` : `H${across(corner)}`
      heading = next
    } while (corner !== start || heading !== 0)
    return `${path}Z`
  }

  const outlines = new Map<number, string>()
  for (let cell = stride; cell < cells.length; cell++) {
    const value = cells[cell]
    if (value !== 0 && cells[cell - stride] !== value && !walked[cell])
      outlines.set(value, (outlines.get(value) ?? '') + walk(cell, value))
  }
  return outlines
}
