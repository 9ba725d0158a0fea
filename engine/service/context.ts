import type { Dialogs } from '../../src/main/dialogs.js'
import type { StoreOpener } from './stores/json-store.js'
import type { MainWindow } from '../../src/main/window.js'
import type { LoaderOpener } from './workspace/loaders.js'
import type { ModuleConsent } from './workspace/module-consent.js'
import type { Workspace } from './workspace/workspace.js'

/** What each view's handlers are given. */
export interface AppContext {
  workspace: Workspace
  window: MainWindow
  dialogs: Dialogs
  consent: ModuleConsent
  /** The only way to open a loader: it asks about modules, and supplies the GPU window. The caller closes it. */
  openLoader: LoaderOpener
  /** Opens a versioned JSON file in the user's data folder. */
  openStore: StoreOpener
  /** Registers work that must finish before the process ends, such as closing threads. */
  onQuit: (cleanUp: () => Promise<void> | void) => void
}
