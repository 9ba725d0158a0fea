import { useState } from 'react'
import type { BatchscopeError } from '../../../../engine/errors/errors.js'
import type { Statistics } from '../../../../engine/inspect/statistics-types.js'
import { call } from '../../ipc.js'
import { useDataset, useViewActive } from '../../store/index.js'
import { useQuery } from '../../ui/index.js'

export interface StatisticsState {
  /** What is known so far. */
  statistics?: Statistics
  error?: BatchscopeError
  retry: () => void
  running: boolean
  paused: boolean
  setPaused: (paused: boolean) => void
}

/** Measures the current split. The work waits behind other views, where it would skew the loader's figures. */
export function useStatistics(): StatisticsState {
  const { split, settings } = useDataset()
  const active = useViewActive('Browse')
  const [paused, setPaused] = useState(false)
  const key = [split, settings.decode]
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
  return { statistics: data ?? progress, error, retry, running: loading, paused, setPaused }
}
