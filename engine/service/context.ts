import type { Notice } from './events.js'
import type { StoreOpener } from './stores/json-store.js'
import type { WatchedRuns } from './watch/watched-runs.js'
import type { LoaderOpener } from './workspace/loaders.js'
import type { ModuleConsent } from './workspace/module-consent.js'
import type { Workspace } from './workspace/workspace.js'

/** What each view's handlers are given. */
export interface ServiceContext {
  workspace: Workspace
  consent: ModuleConsent
  watched: WatchedRuns
  /** The only way to open a loader: it asks about modules, and supplies the GPU device. The caller closes it. */
  openLoader: LoaderOpener
  /** Opens a versioned JSON file in the user's data folder. */
  openStore: StoreOpener
  notify: (notice: Notice) => void
  /** Registers work that must finish before the service ends, such as closing threads. */
  onClose: (cleanUp: () => Promise<void> | void) => void
}
