import type { ObjectTable } from '../objects.js'
import type { Entries } from '../state.js'

/** An annotation's row: its image's slot, where it lies in the file, its label, whether it is a crowd, and its box. */
export type Row = [slot: number, offset: number, length: number, label?: number, crowd?: number, ...box: number[]]

export type Grouped = Omit<ObjectTable, 'sizes'> & Pick<Entries, 'offsets' | 'lengths'>

const WIDTH = 9
const PAGE = WIDTH * 2 ** 14

/** The annotations in the order of their file. As objects they would take ten times the memory. */
export class Rows {
  private readonly pages: Float64Array[] = []
  private used = 0

  add(row: Row): void {
    if (this.used % PAGE === 0) this.pages.push(new Float64Array(PAGE))
    this.pages.at(-1)!.set(row as number[], this.used % PAGE)
    this.used += WIDTH
  }

  /** Groups them by image. `places` gives each slot's place among the `count` images, or −1 to leave it out. */
  group(places: Int32Array, count: number): Grouped {
    const starts = new Uint32Array(count + 1)
    this.visit(places, (place) => starts[place + 1]++)
    for (let place = 0; place < count; place++) starts[place + 1] += starts[place]
    const total = starts[count]
    const [offsets, lengths] = [new Float64Array(total), new Uint32Array(total)]
    const [boxes, labels, flags] = [new Float32Array(4 * total), new Int32Array(total), new Uint8Array(total)]
    const next = starts.slice()
    this.visit(places, (place, page, at) => {
      const to = next[place]++
      offsets[to] = page[at + 1]
      lengths[to] = page[at + 2]
      labels[to] = page[at + 3]
      flags[to] = page[at + 4]
      for (let side = 0; side < 4; side++) boxes[4 * to + side] = page[at + 5 + side]
    })
    return { starts, offsets, lengths, boxes, labels, flags }
  }

  private visit(places: Int32Array, use: (place: number, page: Float64Array, at: number) => void): void {
    this.pages.forEach((page, number) => {
      const end = Math.min(PAGE, this.used - number * PAGE)
      for (let at = 0; at < end; at += WIDTH) if (places[page[at]] >= 0) use(places[page[at]], page, at)
    })
  }
}
