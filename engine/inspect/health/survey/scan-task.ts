import { setImmediate as yieldToLoop } from 'node:timers/promises'
import { openReader, type SampleReader } from '../../../dataset/description.js'
import { readFields } from '../../../dataset/read-fields.js'
import type { Flag, SampleFlag } from '../checks/check.js'
import { CHECKS } from '../checks/index.js'
import { TokenChecker, unanswered } from '../checks/tokens.js'
import { UNSTACKABLE } from '../checks/unstackable.js'
import { keepingAhead } from '../../../storage/ahead.js'
import { recordSample } from './record.js'
import { scanField } from './scan-field.js'
import { EXCLUDED, READ, UNREADABLE, type ScannedSplit, type Survey } from './survey.js'

export interface ScanSetup {
  splits: ScannedSplit[]
  survey: Survey
  exclude: Set<string>
}

/** A run of samples in one split, by their indices. */
export interface Chunk {
  split: number
  start: number
  end: number
}

export interface ScanOutput {
  flags: Flag[]
  labelNames: Map<number, string>
}

/** A sample has one finding of a kind, which stops naming further fields at this length. */
const LONG_MESSAGE = 200

let open: { split: number; reader: SampleReader; checkers: TokenChecker[] } | undefined

export default async function scanChunk(
  { split, start, end }: Chunk,
  _report: unknown,
  { splits, survey, exclude }: ScanSetup,
): Promise<ScanOutput> {
  const { description, fields, tokenised } = splits[split]
  if (open?.split !== split) {
    open?.reader.close?.()
    const checkers = await Promise.all(tokenised.map((plan) => TokenChecker.create(plan)))
    open = { split, checkers, reader: await openReader(description) }
  }
  const { reader, checkers } = open
  const names = fields.map(({ name }) => name)
  const firstMedia = description.fields.find(({ kind }) => kind === 'image' || kind === 'audio')?.name
  const output: ScanOutput = { flags: [], labelNames: new Map() }
  const ahead = keepingAhead(reader, { length: end - start, at: (done) => start + done }, names)
  for (let index = start; index < end; index++) {
    const fetching = ahead(index - start)
    if (fetching) await fetching
    const position = survey.splits[split].start + index
    if (exclude.size > 0 && exclude.has(reader.key(index))) {
      survey.states[position] = EXCLUDED
      continue
    }
    const raw = await readFields(reader, index, names)
    const sample = await Promise.all(fields.map((field, at) => scanField(field, raw[at], splits[split])))
    const flags = new Map<string, Flag>()
    const add = (found: SampleFlag): void => {
      const earlier = flags.get(found.kind)
      if (!earlier) flags.set(found.kind, { ...found, at: position })
      else if (!earlier.message.includes(found.message) && earlier.message.length < LONG_MESSAGE)
        earlier.message += ` ${found.message}`
    }
    for (const scanned of sample) {
      const field = scanned.field.name
      if (scanned.file) {
        // In a folder the key names the file. In a tar shard, the field is its extension.
        const key = reader.key(index)
        const isOwnFile = field === firstMedia && reader.file?.(index).replaceAll('\\', '/').endsWith(key)
        scanned.fileName = isOwnFile ? key : `.${field}`
      }
      for (const check of CHECKS) {
        const found = check.field?.(scanned)
        if (found) add({ ...found, field })
      }
    }
    for (const check of CHECKS) for (const found of check.sample?.(sample) ?? []) add(found)
    const isReadable = sample.every(({ error }) => !error)
    if (checkers.length === 0) for (const found of unanswered(sample)) add(found)
    for (const checker of isReadable ? checkers : []) for (const found of await checker.flags(reader, index)) add(found)
    output.flags.push(...flags.values())
    const misfit = isReadable && reader.misfit && (await reader.misfit(index))
    if (misfit) output.flags.push({ kind: UNSTACKABLE, at: position, message: misfit })
    if (isReadable) recordSample(survey, survey.splits[split], position, sample, output.labelNames)
    survey.states[position] = isReadable ? READ : UNREADABLE
    // The WebP decoder frees its memory only between turns of the event loop.
    if (sample.some(({ file }) => file)) await yieldToLoop()
  }
  return output
}
