import { encodeNpz } from '../../../engine/export/npz.js'
import type { Packed } from '../../../engine/loader/packing.js'
import { writeAtomically } from '../storage/write-file.js'
import { unpackBatch } from './entries.js'

export default function saveBatch({ batch, file }: { batch: Packed; file: string }): Promise<void> {
  return writeAtomically(file, encodeNpz(unpackBatch(batch)))
}
