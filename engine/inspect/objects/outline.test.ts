import fc from 'fast-check'
import { expect, it } from 'vitest'
import { outlinesOf } from './outline.js'

/** Fills path data as SVG does: 1 where it winds once around a pixel. */
function fill(path: string, width: number, height: number): number[] {
  const winding = new Array<number>(width * height).fill(0)
  let [x, y] = [0, 0]
  for (const [, command, first, second] of path.matchAll(/([MHV])(\d+)(?: (\d+))?/g)) {
    if (command === 'M') [x, y] = [Number(first), Number(second)]
    else if (command === 'H') x = Number(first)
    else {
      const to = Number(first)
      for (let row = Math.min(y, to); row < Math.max(y, to); row++)
        for (let column = x; column < width; column++) winding[row * width + column] += Math.sign(y - to)
      y = to
    }
  }
  return winding
}

it('encloses exactly the pixels of each value, holes and touching corners included', () => {
  const side = fc.integer({ min: 1, max: 9 })
  const values = fc.array(fc.constantFrom(0, 1, 1, 300), { minLength: 81, maxLength: 81 })
  fc.assert(
    fc.property(side, side, fc.integer({ min: 1, max: 3 }), values, (width, height, step, cells) => {
      const cellOf = (at: number) => 9 * Math.floor(at / width / step) + Math.floor((at % width) / step)
      const plane = Array.from({ length: width * height }, (_, at) => cells[cellOf(at)])
      const outlines = outlinesOf(plane, { width, height }, step)
      expect(new Set(outlines.keys())).toEqual(new Set(plane.filter(Boolean)))
      for (const [value, path] of outlines)
        expect(fill(path, width, height)).toEqual(plane.map((own) => Number(own === value)))
    }),
    { seed: 18, numRuns: 300 },
  )
})
