import { isDeepStrictEqual } from 'node:util'
import type { Config, Settings } from '../../config/schema.js'
import { settingsFor, type WithSplits } from '../../config/split-settings.js'
import type { LiveSettings } from '../../loader/types.js'

export interface Pipeline {
  config: Config
  split: string
  source: WithSplits
}

export interface Change {
  label: string
  /** Absent when the loader must be opened again. */
  live?: LiveSettings
}

const LIVE_KEYS: readonly string[] = ['batchSize', 'workers', 'prefetch']

/** What an edit means for a running loader, or undefined if it means nothing. */
export function changeBetween(before: Pipeline, after: Pipeline): Change | undefined {
  if (before.split !== after.split) return { label: `split ${after.split}` }
  const datasetOf = ({ config }: Pipeline): unknown => ({ ...config.dataset, split: undefined })
  if (!isDeepStrictEqual(datasetOf(before), datasetOf(after))) return { label: 'dataset' }
  const [old, next] = [before, after].map(({ config, split, source }) => settingsFor(config, split, source))
  const keys = (Object.keys({ ...old, ...next }) as (keyof Settings)[]).filter(
    (key) => key !== 'pytorch' && !isDeepStrictEqual(old[key], next[key]),
  )
  if (keys.length === 0) return undefined
  const label = keys
    .map((key) => {
      const name = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
      const value = next[key]
      return typeof value === 'object' || value === undefined || key === 'cacheBytes' ? name : `${name} ${value}`
    })
    .join(', ')
  const live = Object.fromEntries(keys.map((key) => [key, next[key]])) as LiveSettings
  return keys.every((key) => LIVE_KEYS.includes(key)) ? { label, live } : { label }
}
