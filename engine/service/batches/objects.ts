import type { Config } from '../../config/schema.js'
import type { Field, Value } from '../../dataset/sample.js'
import { cornersIn, numbersIn, sizeOfBox } from '../../inspect/objects/object-fields.js'
import { imageOfObjects, inFormatOf, opsByField } from '../../ops/objects/plan.js'
import { Tensor } from '../../tensor/tensor.js'

/** The fields, with each one of boxes in the format that a batch holds it in. */
export function withBatchFormats(fields: Field[], config: Config): Field[] {
  const ops = opsByField(fields, config)
  return fields.map((field) => inFormatOf(field, ops.get(imageOfObjects(field, config) ?? '') ?? []))
}

/** One sample's part of an entry, without the objects that only pad it. */
export function unpadded(entries: Map<string, Value>, { name, objects }: Field, row: number): Tensor | undefined {
  const [entry, lengths] = [entries.get(name), entries.get(`${name}__lengths`)]
  if (!(entry instanceof Tensor) || row >= entry.shape[0]) return undefined
  const sample = entry.row(row)
  if (!objects || !(lengths instanceof Tensor) || sample.size === 0) return sample
  const [count] = numbersIn(lengths.row(row))
  const [most, ...rest] = sample.shape
  const bytes = sample.bytes.subarray(0, count * (sample.bytes.length / most))
  return new Tensor(sample.dtype, [count, ...rest], bytes, sample.quantization)
}

/** Adds a sample's boxes that have an area to the counts of their classes. Without labels, they count as −1. */
export function countObjects(counts: Map<number, number>, field: Field, boxes: unknown, labels: unknown): void {
  const classes = numbersIn(labels)
  cornersIn(boxes, field).forEach((box, row) => {
    const label = classes.at(row) ?? -1
    if (sizeOfBox(box) > 0) counts.set(label, (counts.get(label) ?? 0) + 1)
  })
}
