import { formatCount } from '../../errors/wording.js'
import { warnsOfMixedRates } from '../../media/audio/mixed-rates.js'
import { opError, type OutputField } from '../pipeline/op.js'

type Ops = readonly { op: string; origFreq?: unknown }[]

/**
 * Whether a field's clips may each have a rate of their own: `resample` must come before every op that would treat
 * frames of different durations alike.
 */
export function takesAnyRate(ops: Ops): boolean {
  const first = ops.find(({ op }) => op !== 'mono')
  return first?.op === 'resample' && first.origFreq === undefined
}

/** A dataset's warnings, without those that ask for a `resample` that is there. */
export function warningsUnder(transforms: Record<string, Ops> = {}, warnings: string[]): string[] {
  const resampled = Object.keys(transforms).filter((field) => takesAnyRate(transforms[field]))
  return warnings.filter((warning) => !resampled.some((field) => warnsOfMixedRates(warning, field)))
}

/** The rate at which an op gets its sound. `stated` is the op's parameter `key`, which only bare numbers need. */
export function rateOf({ sampleRate, opaque }: OutputField, key: string, stated?: number): number {
  // The user's own code may have changed the rate.
  const rate = opaque ? (stated ?? sampleRate) : (sampleRate ?? stated)
  if (rate === undefined) throw opError(`the field's sample rate is not known.\nSet "${key}".`)
  if (stated === undefined || stated === rate) return rate
  throw opError(
    `"${key}" is ${formatCount(stated)} Hz, and the sound is at ${formatCount(rate)} Hz there.\n` +
      `Remove "${key}", or put { "op": "resample", "rate": ${stated} } before it.`,
  )
}
