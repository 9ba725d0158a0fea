import { useEffect, useRef, useState } from 'react'
import { serialiseError, type SerialisedError } from '../../../engine/errors/errors.js'
import type { HealthReport } from '../../../engine/inspect/health/report/report.js'
import type { Progress } from '../../../engine/runtime/task.js'
import { call } from '../ipc.js'

export type ScanState =
  | { phase: 'idle' }
  | { phase: 'scanning'; progress: Progress }
  | { phase: 'done'; report: HealthReport }
  | { phase: 'failed'; error: SerialisedError }

/** Unlike a query, a scan that is cancelled still has a result. */
export function useScan(): { state: ScanState; start: () => void; cancel: () => void } {
  const [state, setState] = useState<ScanState>({ phase: 'idle' })
  const running = useRef<AbortController>(undefined)
  useEffect(() => () => running.current?.abort(), [])
  const onProgress = (progress: Progress): void => setState({ phase: 'scanning', progress })
  return {
    state,
    start() {
      const { signal } = (running.current = new AbortController())
      onProgress({ label: 'Scanning', done: 0 })
      call('health.scan', undefined, { signal, onProgress }).then(
        (report) => setState({ phase: 'done', report }),
        (error: unknown) => setState({ phase: 'failed', error: serialiseError(error) }),
      )
    },
    cancel() {
      running.current?.abort()
      onProgress({ label: 'Stopping', done: 0 })
    },
  }
}
