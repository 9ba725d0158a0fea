import type { Dialogs } from './dialogs.js'
import type { StoreOpener } from './storage/json-store.js'
import type { MainWindow } from './window.js'
import type { Workspace } from './workspace/workspace.js'

/** What each view's handlers are given. */
export interface AppContext {
  workspace: Workspace
  window: MainWindow
  dialogs: Dialogs
  /** Opens a versioned JSON file in the user's data folder. */
  openStore: StoreOpener
  /** Registers work that must finish before the process ends, such as closing threads. */
  onQuit: (cleanUp: () => Promise<void> | void) => void
}
