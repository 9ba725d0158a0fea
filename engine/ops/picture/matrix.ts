export type Point = [x: number, y: number]

/** A 3×3 matrix, row by row, that maps points of the plane. */
export type Matrix = [number, number, number, number, number, number, number, number, number]

export function mapPoint([a, b, c, d, e, f, g, h, i]: Matrix, [x, y]: Point): Point {
  const depth = g * x + h * y + i
  return [(a * x + b * y + c) / depth, (d * x + e * y + f) / depth]
}

/** The map that undoes it. A matrix and its multiples are the same map, so nothing is divided. */
export function undoing([a, b, c, d, e, f, g, h, i]: Matrix): Matrix {
  // prettier-ignore
  return [
    e * i - f * h, c * h - b * i, b * f - c * e,
    f * g - d * i, a * i - c * g, c * d - a * f,
    d * h - e * g, b * g - a * h, a * e - b * d,
  ]
}

export function cornersOf(left: number, top: number, right: number, bottom: number): Point[] {
  // prettier-ignore
  return [[left, top], [right, top], [right, bottom], [left, bottom]]
}

/** The left, top, right and bottom of the points once they are mapped. */
export function boundsOf(matrix: Matrix, points: Point[]): [number, number, number, number] {
  const mapped = points.map((point) => mapPoint(matrix, point))
  const [xs, ys] = [mapped.map(([x]) => x), mapped.map(([, y]) => y)]
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)]
}

/** The perspective that takes four points to four others. Undefined when there is none, as for three in a line. */
export function perspective(from: Point[], to: Point[]): Matrix | undefined {
  const rows = from.flatMap(([x, y], at) => {
    const [u, v] = to[at]
    return [
      [x, y, 1, 0, 0, 0, -u * x, -u * y, u],
      [0, 0, 0, x, y, 1, -v * x, -v * y, v],
    ]
  })
  for (let column = 0; column < 8; column++) {
    const [pivot] = rows.slice(column).sort((one, other) => Math.abs(other[column]) - Math.abs(one[column]))
    if (Math.abs(pivot[column]) < 1e-9) return undefined
    rows[rows.indexOf(pivot)] = rows[column]
    rows[column] = pivot.map((value) => value / pivot[column])
    for (const [at, row] of rows.entries()) {
      if (at !== column) rows[at] = row.map((value, place) => value - row[column] * rows[column][place])
    }
  }
  return [...rows.map((row) => row[8]), 1] as Matrix
}
