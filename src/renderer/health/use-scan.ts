import { useEffect } from 'react'
import { create } from 'zustand'
import { serialiseError, type SerialisedError } from '../../../engine/errors/errors.js'
import type { HealthReport } from '../../../engine/inspect/health/report/report.js'
import type { Progress } from '../../../engine/runtime/task.js'
import { call } from '../ipc.js'
import { useSource } from '../store/index.js'
import { useWorkspace } from '../store/workspace.js'

export type ScanState =
  | { phase: 'idle' }
  | { phase: 'scanning'; progress: Progress }
  /** `at` is when the report was made, if it was kept from before. */
  | { phase: 'done'; report: HealthReport; at?: string }
  | { phase: 'failed'; error: SerialisedError }

/** A scan outlives the view, which is made anew when the scan takes in new files. */
const useScanning = create<{ state: ScanState; running?: AbortController }>(() => ({ state: { phase: 'idle' } }))

async function showKept(signal?: AbortSignal): Promise<void> {
  const kept = await call('health.last').catch(() => undefined)
  if (signal?.aborted || useScanning.getState().running) return
  useScanning.setState({ state: kept ? { phase: 'done', ...kept } : { phase: 'idle' } })
}

function showProgress(progress: Progress): void {
  useScanning.setState({ state: { phase: 'scanning', progress } })
}

/** Unlike a query, a scan that is cancelled still has a result. */
export async function startScan(): Promise<void> {
  const running = new AbortController()
  useScanning.setState({ running })
  showProgress({ label: 'Scanning', done: 0 })
  const { sessionId } = useWorkspace.getState()
  const state = await call('health.scan', undefined, { signal: running.signal, onProgress: showProgress }).then(
    (report): ScanState => ({ phase: 'done', report }),
    (error: unknown): ScanState => ({ phase: 'failed', error: serialiseError(error) }),
  )
  const closed =
    sessionId !== useWorkspace.getState().sessionId || (state.phase === 'failed' && state.error.code === 'ABORTED')
  useScanning.setState({ running: undefined, state: closed ? { phase: 'idle' } : state })
  if (closed) await showKept()
}

export function cancelScan(): void {
  useScanning.getState().running?.abort()
  showProgress({ label: 'Stopping', done: 0 })
}

/** The scan that is running, or else the last one that still speaks for the dataset. */
export function useScan(): ScanState {
  const { sourceId, decode } = useSource()
  const fields = useWorkspace(({ config }) => config?.dataset.fields)
  useEffect(() => {
    const left = new AbortController()
    void showKept(left.signal)
    return () => {
      left.abort()
      if (!useScanning.getState().running) useScanning.setState({ state: { phase: 'idle' } })
    }
  }, [sourceId, decode, fields])
  return useScanning(({ state }) => state)
}
