import { create } from 'zustand'
import { setSplit, showView } from '../store/index.js'

/** A sample that another view has asked for, until Browse has shown it. */
export const useRequestedSample = create<{ request?: { split: string; index: number } }>(() => ({}))

/** Switches to Browse, drops its filters, and opens a sample in the detail pane. */
export function showInBrowse(split: string, index: number): void {
  setSplit(split)
  showView('Browse')
  useRequestedSample.setState({ request: { split, index } })
}
