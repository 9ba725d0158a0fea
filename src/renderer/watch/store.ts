import { create } from 'zustand'
import { OPENED_REPORT, type WatchedIndex } from '../../../engine/service/calls/watch.js'
import { call } from '../ipc.js'
import { showView, useLayout } from '../store/layout.js'
import { showError, showToast } from '../store/toasts.js'
import { runsChanged } from '../tune/store.js'

interface WatchState {
  /** Absent until the service has answered. */
  index?: WatchedIndex
  /** The run on view, where that is not the newest. */
  chosen?: string
}

export const useWatch = create<WatchState>(() => ({}))

/** A run that comes back after its deletion was undone is not new. */
const seen = new Set<string>()

export function showRun(id: string): void {
  useWatch.setState({ chosen: id })
  showView('Watch')
}

function receiveIndex(index: WatchedIndex): void {
  const before = useWatch.getState().index
  useWatch.setState({ index })
  runsChanged()
  const newest = index.ids.at(0)
  if (index.opened && index.opened.count !== before?.opened?.count) showRun(OPENED_REPORT)
  else if (before && newest && !seen.has(newest)) {
    if (useLayout.getState().view === 'Watch') showRun(newest)
    else
      showToast({
        tone: 'info',
        message: 'A script is being watched',
        action: { label: 'Show', run: () => showRun(newest) },
      })
  }
  for (const id of index.ids) seen.add(id)
}

/** Hears of each watch that starts and each report that is opened, for as long as the page lasts. */
export function followWatches(): void {
  call('watch.follow', undefined, { onProgress: receiveIndex }).catch(showError)
}
