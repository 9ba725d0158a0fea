import type { SerialisedError } from '../../engine/errors/errors.js'
import type { WorkspaceState } from '../../engine/service/calls/workspace.js'
import type { Notice } from '../../engine/service/events.js'

export const CHANNELS = { call: 'batchscope:call', cancel: 'batchscope:cancel', event: 'batchscope:event' } as const

export const VIEW_NAMES = ['Browse', 'Health', 'Batches', 'Tune', 'Export'] as const
export type ViewName = (typeof VIEW_NAMES)[number]

/** What the native menu asks the window to do. */
export type Command = 'undo' | 'redo' | 'togglePanel' | 'toggleSidebar' | 'shortcuts' | ViewName

/** Everything that the main process sends unasked, and the updates of calls that are running. */
export type AppEvent =
  | { kind: 'update'; id: number; update: unknown }
  | { kind: 'workspace'; state: WorkspaceState }
  | { kind: 'command'; command: Command }
  | { kind: 'notice'; notice: Notice }

export type Reply = { result: unknown } | { error: SerialisedError }

/** `window.batchscope`: all that the sandboxed page can reach. */
export interface Bridge {
  call(id: number, name: string, input: unknown): Promise<Reply>
  cancel(id: number): void
  listen(listener: (event: AppEvent) => void): void
  /** The path of a dropped file, or '' when it is not on disk. */
  pathOf(file: File): string
}
