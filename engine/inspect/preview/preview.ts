import { isScalar } from '../../collate/scalar.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { plural } from '../../errors/wording.js'
import { pictureOf, planar } from '../../hosted/pictures.js'
import type { Box } from '../../hosted/values.js'
import { configuredField } from '../../media/field.js'
import { elementReader } from '../../tensor/elements.js'
import { Tensor } from '../../tensor/tensor.js'
import { drawnBox } from '../objects/object-fields.js'
import { audioPreview } from './audio.js'
import { turnsOf } from '../text/conversation-preview.js'
import type { Preview, TensorPreview, TextPreview } from './preview-types.js'
import { finiteRange, numbersOf } from '../../tensor/numbers.js'
import { thumbnailOf } from './thumbnail.js'
import { scalarText, valueText } from './value-text.js'

export interface PreviewOptions {
  decode: DecodeConfig
  /** The size in pixels of the square that the preview is for. It also sets how much text is kept. */
  side: number
  /** Drawn on a picture from the user's Python. */
  boxes?: readonly Box[]
}

/** Previews at least this large are for looking at one sample closely, and keep more numbers and text. */
const DETAIL_SIDE = 1024

function tensorPreview(tensor: Tensor, side: number): TensorPreview {
  const { dtype, shape } = tensor
  const values = numbersOf(tensor)
  const columns = shape.at(-1) ?? 1
  const rows = columns > 0 ? values.length / columns : 0
  const [width, height] = [Math.min(columns, side), Math.min(rows, side)]
  const heat = new Float32Array(width * height).map((_zero, at) => {
    const row = Math.floor((Math.floor(at / width) * rows) / height)
    return values[row * columns + Math.floor(((at % width) * columns) / width)]
  })
  const exact = dtype === 'qint8' ? (at: number) => values[at] : elementReader(dtype, tensor.data)
  const [mostRows, mostColumns] = side < DETAIL_SIDE ? [1, 8] : rows > 1 ? [32, 32] : [1, 1024]
  const corner = Array.from({ length: Math.min(rows, mostRows) }, (_, row) =>
    Array.from({ length: Math.min(columns, mostColumns) }, (_cell, column) =>
      scalarText(exact(row * columns + column), dtype),
    ),
  )
  return { kind: 'tensor', dtype, shape, heat: { width, height, values: heat }, range: finiteRange(values), corner }
}

function bytesPreview(bytes: Uint8Array, most: number): TextPreview {
  const hex = Array.from(bytes.subarray(0, most), (byte) => byte.toString(16).padStart(2, '0')).join(' ')
  return { kind: 'bytes', text: `${plural(bytes.length, 'byte')}${hex && ':'} ${hex}`, clipped: bytes.length > most }
}

function textPreview(value: RawValue, field: Field, most: number): TextPreview {
  const text = valueText(value, field, most)
  if (isScalar(value))
    return field.kind === 'label' ? { kind: 'label', text, label: Number(value) } : { kind: 'number', text }
  const kind = typeof value === 'string' ? 'text' : 'json'
  const conversation = turnsOf(value, most)
  const shown = { kind, ...(conversation && { conversation }) } as const
  if (text.length <= most) return { ...shown, text }
  return { ...shown, text: text.slice(0, most).replace(/[\ud800-\udbff]$/, ''), clipped: true }
}

/** A small stand-in for one value, of any kind, that can be sent to the window. Audio must be decoded first. */
export function previewValue(value: RawValue, field: Field, { decode, side, boxes = [] }: PreviewOptions): Preview {
  if (value === null) return { kind: 'missing' }
  const detailed = side >= DETAIL_SIDE
  if (value instanceof Uint8Array) return bytesPreview(value, detailed ? 512 : 16)
  if (!(value instanceof Encoded || value instanceof Tensor)) return textPreview(value, field, detailed ? 100_000 : 300)
  const fileBytes = value instanceof Encoded ? value.bytes.length : undefined
  const media = value instanceof Encoded ? value.media : field.kind
  if (value instanceof Tensor && media === 'audio')
    return audioPreview(value, side, configuredField(field, decode).sampleRate)
  if (value instanceof Tensor && field.view && value.size > 0 && [2, 3].includes(value.shape.length)) {
    const { raster } = thumbnailOf(pictureOf(value, field), field, decode, side)
    const { dtype, shape } = planar(value, field)
    const objects = field.mask ? [] : boxes.map((box) => drawnBox(box, { width: shape[2], height: shape[1] }))
    return { kind: 'image', raster, dtype, shape, overlay: objects.length > 0 ? { objects, regions: [] } : undefined }
  }
  if (value instanceof Tensor && (media !== 'image' || value.dtype !== 'uint8')) return tensorPreview(value, side)
  return { kind: 'image', fileBytes, ...thumbnailOf(value, field, decode, side) }
}
