import { encodeNpz } from '../../../engine/export/npz.js'
import type { Packed } from '../../../engine/loader/memory/packing.js'
import { writeAtomically } from '../../../engine/runtime/write-file.js'
import { unpackBatch } from './entries.js'

export interface SaveRequest {
  batch: Packed
  jsonFields: string[]
  file: string
}

export default function saveBatch({ batch, jsonFields, file }: SaveRequest): Promise<void> {
  return writeAtomically(file, encodeNpz(unpackBatch(batch), jsonFields))
}
