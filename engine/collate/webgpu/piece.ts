import { BatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { alignUp } from '../../runtime/memory.js'
import type { Extent } from '../../runtime/ring-file.js'
import { byteCount } from '../../tensor/shape.js'
import type { RingTensor } from '../../tensor/tensor.js'
import type { EntryPoint } from './shaders.js'

export const WORD_BYTES = 4

/** The bytes needed in each of the shaders' buffers. */
export type Footprint = Record<'table' | 'input' | 'scratch' | 'output', number>

/** A run of a job's samples that fits the device in one go. */
export interface Piece {
  bytes: Footprint
  /** Uploaded one after another, each from a word boundary. */
  sources: Extent[]
  table: Uint32Array<ArrayBuffer>
  passes: { entryPoint: EntryPoint; threads: number; rows: number }[]
}

/** How one kind of job runs on the shaders. */
export interface Program<Sample> {
  samples: Sample[]
  /** The bytes of the table that do not depend on the samples. */
  headerBytes: number
  footprint(sample: Sample): Footprint
  build(samples: Sample[], bytes: Footprint): Piece
}

export interface PieceLimits {
  /** The largest buffer that the device can bind. */
  bufferBytes: number
  /** Only a sample that is larger by itself makes a piece exceed this. */
  preferredBytes: number
  workgroups: number
}

export function wholeWords(bytes: number): number {
  return alignUp(bytes, WORD_BYTES)
}

/** Takes plain fields, because a `RingTensor` loses its class on the way to another process. */
export function extentOf({ dtype, shape, offset }: RingTensor): Extent {
  return { offset, byteLength: byteCount(dtype, shape) }
}

function add(a: Footprint, b: Footprint): Footprint {
  return {
    table: a.table + b.table,
    input: a.input + b.input,
    scratch: a.scratch + b.scratch,
    output: a.output + b.output,
  }
}

function largest({ table, input, scratch, output }: Footprint): number {
  return wholeWords(Math.max(table, input, scratch, output))
}

/** Splits a job in order. Each piece is built only when it is asked for. */
export function* splitIntoPieces<Sample>(program: Program<Sample>, limits: PieceLimits): Generator<Piece> {
  const empty = { table: program.headerBytes, input: 0, scratch: 0, output: 0 }
  const preferredBytes = Math.min(limits.preferredBytes, limits.bufferBytes)
  let run: Sample[] = []
  let total = empty
  for (const sample of program.samples) {
    const own = program.footprint(sample)
    const alone = largest(add(empty, own))
    if (alone > limits.bufferBytes) {
      throw new BatchscopeError(
        'LIMIT_EXCEEDED',
        `One sample needs a GPU buffer of ${formatBytes(alone)}, and the adapter allows ${formatBytes(limits.bufferBytes)}.\n` +
          'Crop it first, or set collate.device to "cpu".',
      )
    }
    if (run.length === limits.workgroups || (run.length > 0 && largest(add(total, own)) > preferredBytes)) {
      yield program.build(run, total)
      run = []
      total = empty
    }
    run.push(sample)
    total = add(total, own)
  }
  if (run.length > 0) yield program.build(run, total)
}
