import { z } from 'zod'

export type Schema = z.ZodType
export type Shape = Record<string, Schema>
export type KeyPath = readonly (string | number)[]

export interface Unwrapped {
  inner: Schema
  /** Whether it may be left unset, with no default to stand in. */
  optional: boolean
  description?: string
}

export function unwrap(schema: Schema): Unwrapped {
  if (!(schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)) {
    return { inner: schema, optional: false, description: schema.description }
  }
  const { inner, description } = unwrap(schema.unwrap() as Schema)
  return { inner, optional: schema instanceof z.ZodOptional, description: schema.description ?? description }
}

/** The values of a schema that allows only a fixed few. */
export function choicesOf({ inner, optional }: Unwrapped): unknown[] | undefined {
  if (inner instanceof z.ZodEnum) return inner.options
  if (inner instanceof z.ZodLiteral) return [...inner.values]
  return inner instanceof z.ZodBoolean && optional ? [true, false] : undefined
}

/** A valid value for a setting that has just been added. `hints` gives better ones for an object's keys. */
export function starterValue(schema: Schema, hints: Record<string, unknown> = {}): unknown {
  const { inner } = unwrap(schema)
  if (inner instanceof z.ZodObject) {
    const needed = Object.entries((inner as z.ZodObject<Shape>).shape).filter(
      ([, part]) => !part.safeParse(undefined).success,
    )
    return Object.fromEntries(needed.map(([key, part]) => [key, hints[key] ?? starterValue(part)]))
  }
  const candidates = choicesOf(unwrap(schema)) ?? [0, 1, '', false, [], {}]
  return candidates.find((value) => inner.safeParse(value).success)
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce(
    (value, key) => (Object.hasOwn(Object(value) as object, key) ? (value as Record<string, unknown>)[key] : undefined),
    root,
  )
}

/** A copy with `value` at `path`, keeping the order of keys. Undefined removes the key. */
export function withValue(root: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  const child = rest.length > 0 ? withValue(valueAt(root, [key]), rest, value) : value
  if (Array.isArray(root)) return root.with(key as number, child)
  const copy: Record<string, unknown> = { ...(root as object), [key]: child }
  if (child === undefined) delete copy[key]
  return copy
}

const UNITS: Partial<Record<string, string>> = { cacheBytes: 'B', timeoutMs: 'ms' }

/** The unit of a loader's setting, which may then be typed in another. */
export function unitOf(path: KeyPath): string | undefined {
  return path.length === (path[0] === 'splits' ? 3 : 1) ? UNITS[String(path.at(-1))] : undefined
}

const LABELS: Partial<Record<string, string>> = {
  p: 'Probability',
  jpeg: 'JPEG',
  exif: 'EXIF rotation',
  grey16: '16-bit grey',
  sampleRate: 'Sample rate (Hz)',
  rate: 'Rate (Hz)',
  origFreq: 'From rate (Hz)',
  resamplingMethod: 'Method',
  lowpassFilterWidth: 'Filter width',
  nFft: 'FFT size',
  winLength: 'Window',
  hopLength: 'Hop',
  nMels: 'Mel bands',
  fMin: 'Lowest (Hz)',
  fMax: 'Highest (Hz)',
  stype: 'Input',
  topDb: 'Range (dB)',
  timeMaskParam: 'Widest mask',
  freqMaskParam: 'Widest mask',
  iidMasks: 'By channel',
  'decode.indices': 'Mask fields',
  'dataset.indices': 'Samples kept',
  maskColors: 'Mask colours',
  timeoutMs: 'Timeout (ms)',
  numMagnitudeBins: 'Bins',
  numClasses: 'Classes',
  numOps: 'Changes',
  numOutputChannels: 'Channels',
  addSpecialTokens: 'Special tokens',
  pytorch: 'PyTorch export',
}

/** The label of the setting at `path`, or of a lone key. `padIfNeeded` reads "Pad if needed". */
export function labelOf(...path: KeyPath): string {
  const key = String(path.at(-1))
  const words = key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
  return LABELS[path.slice(-2).join('.')] ?? LABELS[key] ?? words[0].toUpperCase() + words.slice(1)
}
