import type { Value } from '../../../engine/dataset/sample.js'
import { encodeNpz } from '../../../engine/export/npz.js'
import { writeAtomically } from '../storage/write-file.js'
import { revived } from './entries.js'

export default function saveBatch({ batch, file }: { batch: Record<string, Value>; file: string }): Promise<void> {
  return writeAtomically(file, encodeNpz(revived(batch) as Record<string, Value>))
}
