import { itemSize } from '../../tensor/dtype.js'
import { byteCount, elementCount, type Shape } from '../../tensor/shape.js'
import type { RingTensor } from '../../tensor/tensor.js'
import type { TensorJob } from '../device.js'
import { extentOf, wholeWords, WORD_BYTES, type Footprint, type Piece, type Program } from './piece.js'
import { TENSOR_HEADER_WORDS } from './shaders.js'

export function tensorProgram(job: TensorJob): Program<RingTensor> {
  const { dtype } = job.samples[0]
  const itemBytes = Math.min(itemSize(dtype), WORD_BYTES)
  const inItems = (shape: Shape): Shape => (itemSize(dtype) > WORD_BYTES ? [...shape, 2] : shape)
  const padded = inItems(job.shape)
  const headerWords = TENSOR_HEADER_WORDS + padded.length
  const recordWords = 1 + padded.length
  const twoWords = Uint8Array.from({ length: 2 * WORD_BYTES }, (_, at) => job.padding[at % job.padding.length])

  function build(tensors: RingTensor[], bytes: Footprint): Piece {
    const table = new Uint32Array(bytes.table / WORD_BYTES)
    const sources = tensors.map(extentOf)
    const padding = new Uint32Array(twoWords.buffer)
    table.set([padded.length, itemBytes, bytes.output / itemBytes, elementCount(padded), ...padding, ...padded])
    let inputAt = 0
    for (const [position, { shape }] of tensors.entries()) {
      table.set([inputAt, ...inItems(shape)], headerWords + position * recordWords)
      inputAt += wholeWords(sources[position].byteLength)
    }
    const threads = bytes.output / WORD_BYTES
    return { bytes, sources, table, passes: [{ entryPoint: 'stackTensors', threads, rows: 1 }] }
  }

  return {
    samples: job.samples,
    headerBytes: headerWords * WORD_BYTES,
    footprint: (tensor) => ({
      table: recordWords * WORD_BYTES,
      input: wholeWords(extentOf(tensor).byteLength),
      scratch: 0,
      output: byteCount(dtype, job.shape),
    }),
    build,
  }
}
