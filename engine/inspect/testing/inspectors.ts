import { afterAll } from 'vitest'
import { datasetSchema, decodeSchema, type DecodeConfig } from '../../dataset/options.js'
import { describeColumns } from '../../dataset/column-reader.js'
import { columnFromTensor } from '../../dataset/dense-column.js'
import type { FieldKind } from '../../dataset/sample.js'
import { openSource } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import type { Tensor } from '../../tensor/tensor.js'
import { Inspector } from '../inspector.js'

const opened: Inspector[] = []

afterAll(() => Promise.all(opened.map((inspector) => inspector.close())))

export function inspectorOf(source: Source, decode: Partial<DecodeConfig> = {}) {
  const inspector = new Inspector(source, decodeSchema.parse(decode))
  opened.push(inspector)
  return inspector
}

export async function inspectPath(path: string, decode?: Partial<DecodeConfig>, options: object = {}) {
  return inspectorOf(await openSource(datasetSchema.parse({ path, ...options })), decode)
}

/** A `train` split whose samples are the rows of these tensors. */
export function inspectTensors(columns: Record<string, [FieldKind, Tensor]>) {
  const entries = Object.entries(columns)
  const fields = entries.map(([name, [kind, { dtype, shape }]]) => ({ name, kind, dtype, shape: shape.slice(1) }))
  const tensors = entries.map(([, [, tensor]]) => tensor)
  const train = describeColumns(fields, tensors.map(columnFromTensor), tensors[0].shape[0])
  return inspectorOf({ format: 'memory', root: '/', splits: { train }, files: {}, classes: [], warnings: [] })
}

/** Asks until every preview has arrived, as the window does. */
export async function allPreviews(inspector: Inspector, indices: number[], fields: string[], side = 64) {
  const samples = []
  while (samples.length < indices.length) {
    samples.push(...(await inspector.previews('train', indices.slice(samples.length), fields, side)))
  }
  return samples
}
