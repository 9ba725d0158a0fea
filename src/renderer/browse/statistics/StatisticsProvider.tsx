import { createContext, useContext, useState, type ReactNode } from 'react'
import type { BatchscopeError } from '../../../../engine/errors/errors.js'
import type { Statistics } from '../../../../engine/inspect/statistics/statistics-types.js'
import { call } from '../../ipc.js'
import { useSource, useViewActive } from '../../store/index.js'
import { useOnServer } from '../../store/on-server.js'
import { useQuery } from '../../ui/index.js'

interface StatisticsState {
  /** What is known so far. */
  statistics?: Statistics
  error?: BatchscopeError
  retry: () => void
  running: boolean
  paused: boolean
  setPaused: (paused: boolean) => void
  /** Present while the work waits to be asked for. */
  start?: () => void
}

const StatisticsContext = createContext<StatisticsState | undefined>(undefined)

/**
 * Measures the current split, and renders only what shows the figures as they come in.
 * The work waits behind other views, where it would skew the loader's figures.
 */
export function StatisticsProvider({ children }: { children: ReactNode }): ReactNode {
  const { split, decode } = useSource()
  const active = useViewActive('Browse')
  const [paused, setPaused] = useState(false)
  // Nobody expects a look at a URL to download all of it.
  const onServer = useOnServer()
  const [asked, setAsked] = useState<string[]>([])
  const start = onServer && !asked.includes(split) ? () => setAsked([...asked, split]) : undefined
  const key = start ? null : [split, decode[split]]
  const { data, progress, error, loading, retry } = useQuery<Statistics, Statistics>(key, ({ signal, onProgress }) => {
    let known: Statistics = { balance: [], fields: [] }
    return call('browse.statistics', split, {
      signal,
      onProgress: (changes) => onProgress((known = { ...known, ...changes })),
    })
  })
  useQuery(loading && (paused || !active) ? key : null, ({ signal }) =>
    call('browse.holdStatistics', split, { signal }),
  )
  const state = { statistics: data ?? progress, error, retry, running: loading, paused, setPaused, start }
  return <StatisticsContext value={state}>{children}</StatisticsContext>
}

export function useStatistics(): StatisticsState {
  const state = useContext(StatisticsContext)
  if (!state) throw new Error('The statistics were asked for outside the Browse view.')
  return state
}
