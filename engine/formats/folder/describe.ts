import { createHash } from 'node:crypto'
import type { DatasetDescription } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { FOLDER_READER, type FolderState } from './reader.js'

export function describeFolder(state: FolderState, fields: Field[]): DatasetDescription<FolderState> {
  const hash = createHash('sha256').update(state.metadata?.table.fingerprint ?? '')
  for (const { keys } of state.columns) hash.update(keys.offsets).update(keys.bytes)
  if (state.labels) hash.update(state.labels)
  const length = state.columns[0].keys.offsets.length - 1
  return { reader: FOLDER_READER, state, length, fields, fingerprint: hash.digest('hex').slice(0, 16) }
}
