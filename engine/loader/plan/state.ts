import { createHash } from 'node:crypto'
import type { DatasetDescription } from '../../dataset/description.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Position } from '../batch/prefetch-queue.js'
import type { Schedule } from './schedule.js'
import type { LoaderState } from '../types.js'

const STATE_VERSION = 1

/** What a state must share with a loader for the stream to go on unchanged. */
export type Identity = Omit<LoaderState, keyof Position>

function digest(...parts: (string | Uint32Array)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16)
}

/** Stored states hold these digests, so what goes into them must not change within a state version. */
export function identityOf(description: DatasetDescription, { settings, population, worldSize }: Schedule): Identity {
  const { sampler, dropLast, seed, batchSize } = settings
  const options = Object.entries(sampler).filter(([, value]) => value !== undefined)
  const everyOneKept = population.kept.length === description.length
  return {
    version: STATE_VERSION,
    seed,
    batchSize,
    worldSize,
    dataset: digest(`${description.fingerprint} ${description.length}`, everyOneKept ? '' : population.kept),
    order: digest(JSON.stringify([options.sort(([a], [b]) => (a < b ? -1 : 1)), dropLast])),
  }
}

function refuse(problem: string, fix: string): BatchscopeError {
  return new BatchscopeError('STATE_MISMATCH', `Cannot resume from this state: ${problem}.\n${fix}`)
}

export function positionFrom(state: LoaderState, identity: Identity): Position {
  const { version, epoch, batch } = Object(state) as Record<string, unknown>
  if (typeof version === 'number' && version > STATE_VERSION) {
    throw refuse(
      `it has format version ${version}, and this Batchscope reads version ${STATE_VERSION}`,
      'Update Batchscope.',
    )
  }
  const whole = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0
  if (version !== STATE_VERSION || !whole(epoch) || !whole(batch)) {
    throw refuse('it is not a loader state', 'Pass what state() returned, parsed again if it was saved as JSON.')
  }
  const fix = 'Use the config that it was saved with, or start an epoch afresh with setEpoch.'
  if (state.dataset !== identity.dataset)
    throw refuse('it is from another dataset or split, or one with other exclusions', fix)
  for (const key of ['seed', 'batchSize', 'worldSize'] as const) {
    if (state[key] !== identity[key])
      throw refuse(`its ${key} is ${state[key]}, and this loader's is ${identity[key]}`, fix)
  }
  if (state.order !== identity.order) throw refuse('it is from another sampler or dropLast setting', fix)
  return { epoch, batch }
}
