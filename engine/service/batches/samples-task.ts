import type { Settings } from '../../config/schema.js'
import type { Field, Value } from '../../dataset/sample.js'
import { overlayFields, withOverlay } from '../../inspect/objects/overlay.js'
import { previewValue } from '../../inspect/preview/preview.js'
import type { Packed } from '../../loader/memory/packing.js'
import { configuredField } from '../../media/field.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import { Tensor } from '../../tensor/tensor.js'
import type { MaskExtent, SampleCell } from '../calls/batches.js'
import { entriesOf, isColumn, maskOf, realShare, unpackBatch } from './entries.js'
import { toLevels } from './levels.js'
import { unpadded } from './objects.js'
import { sharesPreview } from './shares.js'
import { soundPreview } from './sound.js'

export interface SamplesRequest {
  batch: Packed
  size: number
  rows: number[]
  /** The columns to draw. All of them by default. */
  names?: string[]
  fields: Field[]
  settings: Pick<Settings, 'transforms' | 'decode'>
  /** The fields of sound, as their ops leave them. */
  sounds?: OutputField[]
  side: number
}

/** Padding goes at the end of each axis, so the mask's first row and first column give its extent. */
function extentOf(mask: Tensor): MaskExtent {
  const { data, shape } = mask
  const along = (length: number, stride: number): number => {
    let real = 0
    while (real < length && data[real * stride]) real++
    return length > 0 ? real / length : 1
  }
  const columns = shape.at(-1) ?? 1
  const height = shape.length > 1 ? along(shape[shape.length - 2], columns) : undefined
  return { share: realShare(mask), width: along(columns, 1), height }
}

function sampleOf(entry: Value, row: number, size: number): Value {
  if (Array.isArray(entry)) return entry.length === size ? entry[row] : entry
  if (!(entry instanceof Tensor) || entry.shape[0] !== size) return entry
  const sample = entry.row(row)
  return sample.shape.length > 0 ? sample : (sample.quantization ? sample.dequantize() : sample).toArray()[0]
}

/** Draws samples from the batch's own tensors, so that the window shows what the model would get. */
export default function drawSamples({
  batch,
  size,
  rows,
  names,
  fields,
  settings,
  sounds = [],
  side,
}: SamplesRequest): SampleCell[][] {
  const entries = entriesOf(unpackBatch(batch))
  const shown = [...entries].filter(([name]) => names?.includes(name) ?? isColumn(name))
  const byName = new Map(fields.map((field) => [field.name, field]))
  const loaded = fields.filter(({ name }) => entries.has(name))
  return rows.map((row) =>
    shown.map(([name, entry]) => {
      const declared = byName.get(name)
      const dtype = entry instanceof Tensor ? entry.dtype : null
      let value = (declared?.objects && unpadded(entries, declared, row)) ?? sampleOf(entry, row, size)
      let kind = declared?.kind ?? 'any'
      if (value instanceof Tensor) {
        const { shape } = value
        const looksLikeImage = shape.length === 3 && (shape[0] === 1 || shape[0] === 3) && value.size > 0
        if (looksLikeImage && (kind === 'image' || kind === 'any')) {
          const decoded = configuredField(declared ?? { name, kind, dtype: null, shape: [] }, settings.decode)
          value = toLevels(value, settings.transforms[name] ?? [], decoded)
          kind = 'image'
        } else if (kind !== 'audio' || shape.length > 2) kind = 'tensor'
      }
      const field = { name, shape: [], ...declared, kind, dtype }
      const mask = maskOf(entries, name)
      const sound = sounds.find((field) => field.name === name)
      const preview =
        (sound && soundPreview(value as Tensor, sound, mask?.row(row), side)) ??
        sharesPreview(value, declared) ??
        previewValue(value, field, { decode: settings.decode, side })
      const drawnOver = declared ? overlayFields(declared, loaded, settings.decode) : []
      return {
        name,
        preview: withOverlay(preview, drawnOver, (other) => unpadded(entries, other, row)),
        mask: mask?.shape[0] === size ? extentOf(mask.row(row)) : undefined,
      }
    }),
  )
}
