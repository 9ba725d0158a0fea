import { useEffect, useEffectEvent, useState } from 'react'
import { toBatchscopeError, type BatchscopeError } from '../../../engine/errors/errors.js'
import type { Progress } from '../../../engine/runtime/task.js'

interface Outcome<Data, Update> {
  /** The result for the current key, and never for an earlier one. */
  data?: Data
  error?: BatchscopeError
  progress?: Update
  /** The last result for any key, for views that would rather dim it than flash empty. */
  latest?: Data
}

export interface Query<Data, Update> extends Outcome<Data, Update> {
  loading: boolean
  retry: () => void
}

/**
 * Loads once for each `key`, compared as JSON, and cancels the load before it. A null key loads nothing.
 * Everything that `load` depends on belongs in the key.
 */
export function useQuery<Data, Update = Progress>(
  key: unknown,
  load: (options: { signal: AbortSignal; onProgress: (update: Update) => void }) => Promise<Data>,
): Query<Data, Update> {
  const [attempt, setAttempt] = useState(0)
  const [state, setState] = useState<Outcome<Data, Update> & { id?: string; settled?: boolean }>({})
  const id = key === null ? undefined : JSON.stringify([key, attempt])
  const start = useEffectEvent(load)

  useEffect(() => {
    if (id === undefined) return
    const controller = new AbortController()
    const { signal } = controller
    const report = (outcome: typeof state): void => {
      if (!signal.aborted) setState(({ latest }) => ({ id, latest, ...outcome }))
    }
    start({ signal, onProgress: (progress) => report({ progress }) }).then(
      (data) => report({ data, latest: data, settled: true }),
      (error: unknown) => report({ error: toBatchscopeError(error), settled: true }),
    )
    return () => controller.abort()
  }, [id])

  const { data, error, progress, settled } = state.id === id ? state : ({} as typeof state)
  return {
    data,
    error,
    progress,
    latest: state.latest,
    loading: id !== undefined && !settled,
    retry: () => setAttempt(attempt + 1),
  }
}
