import { createHash } from 'node:crypto'
import { z } from 'zod'
import type { Settings } from '../../config/schema.js'
import type { DatasetDescription } from '../../dataset/description.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Packs } from '../../sampling/packs.js'
import { batchingOf } from '../../sampling/shard.js'
import type { LoaderState, Position } from '../types.js'
import type { Schedule } from './schedule.js'

const STATE_VERSION = 2

/** What a state must share with a loader, beside the seed and the batch size. */
export type Digests = Pick<LoaderState, 'dataset' | 'contents' | 'order' | 'rows'>

const positionSchema = z.object({
  epoch: z.int().min(0),
  batch: z.int().min(0),
  worldSize: z.int().min(1),
  rest: z.object({ start: z.int().min(0), firstWorldSize: z.int().min(1) }).optional(),
})

function digest(...parts: (string | Uint32Array)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16)
}

function orderDigest({ sampler, dropLast }: Pick<Settings, 'sampler' | 'dropLast'>): string {
  const options = Object.entries(sampler).filter(([, value]) => value !== undefined)
  return digest(JSON.stringify([options.sort(([a], [b]) => (a < b ? -1 : 1)), dropLast]))
}

/** Stored states hold these, so what goes into them must not change. */
export function digestsOf(
  description: DatasetDescription,
  settings: Pick<Settings, 'sampler' | 'dropLast'>,
  kept: Uint32Array,
): Digests {
  const { fingerprint, length } = description
  return {
    dataset: digest(`${fingerprint} ${length}`, kept.length === length ? '' : kept),
    contents: [description.digest ?? '', ...(description.catalogs ?? []).map(({ address }) => digest(address))].join(
      '@',
    ),
    order: orderDigest(settings),
  }
}

export function rowsDigest({ members, starts }: Packs): string {
  return digest(members, starts)
}

/** Rows are known only once the samples have been measured, which may be after a state is loaded. */
export function checkRows({ rows }: Pick<LoaderState, 'rows'>, digests: Digests): void {
  if (rows === digests.rows) return
  throw refuse(
    'its samples were packed into other rows',
    'Use the tokenizer, the ops and the collator that it was saved with, or start an epoch afresh.',
  )
}

export function stateAt(
  position: Position,
  { settings: { seed, batchSize } }: Schedule,
  digests: Digests,
): LoaderState {
  return { version: STATE_VERSION, ...structuredClone(position), seed, batchSize, ...digests }
}

/** A server's versions of its objects mean nothing elsewhere, so a dataset that has moved is known by its fingerprint. */
function placeOf(contents: string): string {
  return contents.replace(/^[^@]*/, '')
}

function refuse(problem: string, fix: string): BatchscopeError {
  return new BatchscopeError('STATE_MISMATCH', `Cannot resume from this state: ${problem}.\n${fix}`)
}

/** Version 1 split no last batch, so its steps had always used whole batches of turns. */
function fromVersion1(position: Position, schedule: Schedule): Position {
  const { batch, worldSize } = position
  const { batches, batchSize, splitsLast } = batchingOf(schedule.deal(undefined, worldSize), worldSize - 1)
  if (!splitsLast || batch !== batches - 1) return position
  return { ...position, batch: 0, rest: { start: batch * batchSize * worldSize, firstWorldSize: worldSize } }
}

export function positionFrom(given: unknown, schedule: Schedule, digests: Digests): Position {
  const state = Object(given) as Record<string, unknown>
  const { version } = state
  if (typeof version === 'number' && version > STATE_VERSION) {
    throw refuse(
      `it has format version ${version}, and this Batchscope reads version ${STATE_VERSION}`,
      'Update Batchscope.',
    )
  }
  const position = positionSchema.safeParse(state).data
  if (!position || (version !== 1 && version !== STATE_VERSION)) {
    throw refuse('it is not a loader state', 'Pass what state() returned, parsed again if it was saved as JSON.')
  }
  const fix = 'Use the data and the config that it was saved with, or start an epoch afresh.'
  if (state.dataset !== digests.dataset)
    throw refuse('it is from another dataset or split, or one with other exclusions', fix)
  if (
    version !== 1 &&
    state.contents !== digests.contents &&
    placeOf(String(state.contents)) === placeOf(digests.contents)
  )
    throw refuse('the dataset has changed since it was saved', fix)
  const { settings } = schedule
  for (const key of ['seed', 'batchSize'] as const) {
    if (state[key] !== settings[key])
      throw refuse(`its ${key} is ${String(state[key])}, and this loader's is ${settings[key]}`, fix)
  }
  // Version 1 padded evaluation splits. Padding comes last, so the steps before it are the same.
  const wasPadded =
    version === 1 &&
    settings.sampler.shard === 'exact' &&
    state.order === orderDigest({ ...settings, sampler: { ...settings.sampler, shard: 'pad' } })
  if (state.order !== digests.order && !wasPadded) throw refuse('it is from another sampler or dropLast setting', fix)
  return version === 1 ? fromVersion1(position, schedule) : position
}
