import { itemSize } from '../../tensor/dtype.js'
import { toFloat16 } from '../../tensor/half.js'
import { byteCount } from '../../tensor/shape.js'
import { outputLength, type Axis } from '../../ops/picture/geometry.js'
import { axisTaps, tapCount } from '../../ops/picture/taps.js'
import type { DeviceImage, ImageJob } from '../device.js'
import { extentOf, wholeWords, WORD_BYTES, type Footprint, type Piece, type Program } from './piece.js'
import { IMAGE_HEADER_WORDS, IMAGE_RECORD_WORDS } from './shaders.js'

const LEVELS = 256

/** The output's bits for each channel and level. GPUs round floats in different ways, and a table gives them no say. */
function levelValues({ affine, dtype, shape: [channels] }: ImageJob): Uint32Array {
  const values = Float32Array.from({ length: channels * LEVELS }, (_, at) => {
    const level = at % LEVELS
    const channel = Math.floor(at / LEVELS)
    if (!affine) return level
    return Math.fround(level * Math.fround(affine.scale[channel])) + Math.fround(affine.bias[channel])
  })
  if (dtype === 'float32') return new Uint32Array(values.buffer)
  return Uint32Array.from(values, (value) => (dtype === 'float16' ? toFloat16(value) : value & 0xff))
}

function tapWords(axis: Axis): number {
  return outputLength(axis) * (1 + tapCount(axis))
}

/** Writes each output position's first source position, then its weights. */
function writeTaps(axis: Axis, table: Uint32Array, at: number): void {
  const { count, starts, weights } = axisTaps(axis)
  for (let output = 0; output < starts.length; output++) {
    table[at++] = starts[output]
    for (let tap = 0; tap < count; tap++) table[at++] = weights[output * count + tap]
  }
}

/** Its rows, then the bytes from one channel, row and column to the next. */
function layoutOf({ pixels: { shape }, interleaved }: DeviceImage): number[] {
  return interleaved ? [shape[0], 1, shape[1] * shape[2], shape[2]] : [shape[1], shape[1] * shape[2], shape[2], 1]
}

export function imageProgram(job: ImageJob): Program<DeviceImage> {
  const [channels, height, width] = job.shape
  const values = levelValues(job)
  const scratchWords = (image: DeviceImage): number => Math.ceil(channels / 4) * layoutOf(image)[0] * width

  function build(images: DeviceImage[], bytes: Footprint): Piece {
    const table = new Uint32Array(bytes.table / WORD_BYTES)
    const sources = images.map((image) => extentOf(image.pixels))
    const valuesAt = IMAGE_HEADER_WORDS + images.length * IMAGE_RECORD_WORDS
    const itemBytes = itemSize(job.dtype)
    table.set([channels, height, width, itemBytes, bytes.output / itemBytes, valuesAt])
    table.set(values, valuesAt)
    let inputAt = 0
    let scratchAt = 0
    let tapsAt = valuesAt + values.length
    let mostWords = 0
    for (const [position, image] of images.entries()) {
      const record = [inputAt, ...layoutOf(image), scratchAt]
      for (const axis of [image.geometry.x, image.geometry.y]) {
        record.push(tapsAt, tapCount(axis))
        writeTaps(axis, table, tapsAt)
        tapsAt += tapWords(axis)
      }
      table.set(record, IMAGE_HEADER_WORDS + position * IMAGE_RECORD_WORDS)
      inputAt += wholeWords(sources[position].byteLength)
      scratchAt += scratchWords(image)
      mostWords = Math.max(mostWords, scratchWords(image))
    }
    const passes: Piece['passes'] = [
      { entryPoint: 'filterRows', threads: mostWords, rows: images.length },
      { entryPoint: 'filterColumns', threads: bytes.output / WORD_BYTES, rows: 1 },
    ]
    return { bytes, sources, table, passes }
  }

  return {
    samples: job.samples,
    headerBytes: (IMAGE_HEADER_WORDS + values.length) * WORD_BYTES,
    footprint: (image) => ({
      table: (IMAGE_RECORD_WORDS + tapWords(image.geometry.x) + tapWords(image.geometry.y)) * WORD_BYTES,
      input: wholeWords(extentOf(image.pixels).byteLength),
      scratch: scratchWords(image) * WORD_BYTES,
      output: byteCount(job.dtype, job.shape),
    }),
    build,
  }
}
