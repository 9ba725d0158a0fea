import type { SampleReader } from '../../dataset/description.js'
import { BatchscopeError, isSampleFault, toBatchscopeError, type ErrorCode, type Stage } from '../../errors/errors.js'

const FALLBACK: Record<Stage, ErrorCode> = {
  read: 'IO_FAILED',
  decode: 'DATA_CORRUPT',
  transform: 'TRANSFORM_FAILED',
  collate: 'COLLATE_FAILED',
}

/** "sample 17 (roses/12.jpg)". A key that only repeats the index is left out. */
export function nameSample(reader: SampleReader, index: number): string {
  const key = reader.key(index)
  return key === `#${index}` ? `sample ${index}` : `sample ${index} (${key})`
}

/** Puts the stage, field, sample and file in front of what went wrong. A fault of the machine blames no sample. */
export function sampleError(
  thrown: unknown,
  reader: SampleReader,
  index: number,
  stage: Stage,
  field?: string,
): BatchscopeError {
  const cause = toBatchscopeError(thrown, FALLBACK[stage])
  if (cause.code === 'MACHINE_FAULT') return cause
  const what = field === undefined ? '' : `field "${field}" of `
  const needsFix = isSampleFault(cause) && !cause.message.includes('\n')
  const fix = needsFix ? '\nFix or exclude the sample, or set "onError" to "skip".' : ''
  const details = { index, key: reader.key(index), stage, field, path: reader.file?.(index) }
  return new BatchscopeError(
    cause.code,
    `Cannot ${stage} ${what}${nameSample(reader, index)}: ${cause.message}${fix}`,
    details,
  )
}
