import type { DecodeConfig } from '../../dataset/options.js'
import type { Field, RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { measureValue } from '../measure/measure-value.js'
import type { Positions } from '../statistics/statistics-types.js'
import { cornersIn } from './object-fields.js'

/** Odd, so that objects at the very centre share one cell. */
const SIDE = 11

/** Counts where in their images the centres of boxes lie. */
export class PositionTally {
  readonly positions: Positions = { seen: 0, side: SIDE, counts: new Array<number>(SIDE ** 2).fill(0), outside: 0 }

  constructor(
    private readonly boxes: Field,
    private readonly image: Field,
    private readonly decode: DecodeConfig,
  ) {}

  add(boxes: unknown, image: RawValue | BatchscopeError): void {
    const { positions } = this
    positions.seen++
    if (image === null || image instanceof BatchscopeError) return
    try {
      const { width, height } = measureValue(image, this.image, this.decode)
      for (const [left, top, right, bottom] of cornersIn(boxes, this.boxes)) {
        const shares = [(left + right) / 2 / Number(width), (top + bottom) / 2 / Number(height)]
        const [column, row] = shares.map((share) => Math.min(SIDE - 1, Math.floor(share * SIDE)))
        if (shares.every((share) => share >= 0 && share <= 1)) positions.counts[row * SIDE + column]++
        else positions.outside++
      }
    } catch (error) {
      // The image's own statistics count it as unreadable.
      rethrowUnlessSampleFault(error)
    }
  }
}
