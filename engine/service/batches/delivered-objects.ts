import type { Field } from '../../dataset/sample.js'
import { rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { numbersIn } from '../../inspect/objects/object-fields.js'
import { className } from '../../inspect/preview/value-text.js'
import type { BatchLoader, LentBatch } from '../../loader/types.js'
import type { CroppedObjects } from '../calls/batches.js'
import { entriesOf, type BatchValues } from './entries.js'
import { countObjects, unpadded } from './objects.js'

/** Builds a batch to take something from it. One that its samples' faults keep from being built gives nothing. */
export async function fromBatch<Result>(
  building: ReturnType<BatchLoader['peek']>,
  take: (batch: LentBatch) => Result,
): Promise<Result | undefined> {
  let batch: LentBatch | undefined
  try {
    batch = await building
    return take(batch)
  } catch (error) {
    if (toBatchscopeError(error).code !== 'SKIP_BUDGET') rethrowUnlessSampleFault(error)
    return undefined
  } finally {
    batch?.release()
  }
}

/** Gathers, over several batches, the samples and the objects that reached them. */
export class DeliveredObjects {
  readonly indices: number[] = []
  /** For each class, the boxes that have an area. */
  private readonly kept = new Map<number, number>()
  /** All boxes, those with no area included. */
  private rows = 0

  constructor(
    private readonly boxes: Field,
    private readonly labels?: Field,
  ) {}

  add({ values }: LentBatch): void {
    const entries = entriesOf(values as BatchValues)
    numbersIn(values.__index__).forEach((index, row) => {
      const boxes = unpadded(entries, this.boxes, row)
      this.indices.push(index)
      this.rows += boxes?.shape[0] ?? 0
      countObjects(this.kept, this.boxes, boxes, this.labels && unpadded(entries, this.labels, row))
    })
  }

  /** `stored` counts each class in the same samples, before any op. */
  comparedWith(stored: Map<number, number>): Pick<CroppedObjects, 'classes' | 'empty'> {
    const classes = Array.from(stored, ([label, count]) => ({
      label,
      name: this.labels ? className(this.labels, label) : 'objects',
      stored: count,
      lost: Math.max(0, count - (this.kept.get(label) ?? 0)),
    }))
    return { classes, empty: [...this.kept.values()].reduce((rest, count) => rest - count, this.rows) }
  }
}
