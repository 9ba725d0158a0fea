import type { Config, Settings } from '../../../engine/config/schema.js'
import { derivedKeys, isEvaluation, settingsFor } from '../../../engine/config/split-settings.js'
import { splitOf, type WorkspaceState } from '../../../engine/service/calls/workspace.js'
import { keepUnchanged } from '../store/json.js'

export interface ViewedSplit {
  name: string
  evaluates: boolean
  settings: Settings
  derived: string[]
}

let latest: { config: Config; status: WorkspaceState['status']; viewed: ViewedSplit } | undefined

/** The split on show. Every control asks, so the answer is kept, and its unchanged parts keep their identity. */
export function viewedSplit(state: WorkspaceState): ViewedSplit | undefined {
  const { config, status } = state
  const name = splitOf(state)
  if (config && (latest?.config !== config || latest.status !== status || latest.viewed.name !== name)) {
    const source = status.phase === 'ready' ? status.dataset : { splits: {} }
    const viewed = {
      name,
      evaluates: isEvaluation(config, name, source),
      settings: settingsFor(config, name, source),
      derived: derivedKeys(config, name, source),
    }
    latest = { config, status, viewed: keepUnchanged(latest?.viewed, viewed) }
  }
  return latest?.viewed
}
