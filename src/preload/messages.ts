import type { Link } from '../../engine/service/calls/address.js'
import type { Line } from '../../engine/service/calls/remote.js'
import type { ServiceEvent } from '../../engine/service/events.js'
import type { OpenQuestion } from './questions.js'

export const CHANNELS = { call: 'batchscope:call', cancel: 'batchscope:cancel', event: 'batchscope:event' } as const

export const VIEW_NAMES = ['Browse', 'Health', 'Batches', 'Tune', 'Export', 'Watch'] as const
export type ViewName = (typeof VIEW_NAMES)[number]

/** What the native menu asks the window to do. */
export type Command =
  'openUrl' | 'save' | 'saveAs' | 'undo' | 'redo' | 'togglePanel' | 'toggleSidebar' | 'shortcuts' | ViewName

/** Everything that the main process sends unasked, and the updates of calls that are running. */
export type AppEvent =
  | Exclude<ServiceEvent, { kind: 'consent' }>
  | { kind: 'update'; id: number; update: unknown }
  | { kind: 'command'; command: Command }
  /** Without a link, the engine is this computer's. */
  | { kind: 'link'; link?: Link }
  | { kind: 'question'; question?: OpenQuestion }

/** `window.batchscope`: all that the sandboxed page can reach. */
export interface Bridge extends Line {
  listen(listener: (event: AppEvent) => void): void
  /** The path of a dropped file, or '' when it is not on disk. */
  pathOf(file: File): string
}
