import { encodeNpz } from '../../export/npz.js'
import type { Packed } from '../../loader/memory/packing.js'
import { writeAtomically } from '../../runtime/write-file.js'
import { unpackBatch } from './entries.js'

export interface SaveRequest {
  batch: Packed
  jsonFields: string[]
  file: string
}

export default function saveBatch({ batch, jsonFields, file }: SaveRequest): Promise<void> {
  return writeAtomically(file, encodeNpz(unpackBatch(batch), jsonFields))
}
