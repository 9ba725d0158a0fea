import { opError, type OutputField } from '../pipeline/op.js'

/** Refuses an image that colour ops cannot take. Channels that are not known yet are null. */
export function checkLevels(dtype: unknown, channels: number | null, dtypes = ['uint8', 'uint16']): void {
  if (!dtypes.includes(dtype as string))
    throw opError(`it needs a ${dtypes.join(' or ')} image.\nPut it before "normalize" and "cast".`)
  if (channels !== null && channels !== 1 && channels !== 3) throw opError(`it needs 1 or 3 channels, not ${channels}.`)
}

/** The same, before any sample is read. */
export function checkField(field: OutputField, dtypes?: string[]): void {
  if (!field.opaque) checkLevels(field.dtype, field.shape.at(-3) ?? null, dtypes)
}
