import type { Config, Settings } from '../../../engine/config/schema.js'
import { derivedKeys, isMainSplit, settingsFor, type WithSplits } from '../../../engine/config/split-settings.js'
import { splitOf, type WorkspaceState } from '../../../engine/service/calls/workspace.js'
import { keepUnchanged } from '../store/json.js'
import { splitsOf } from '../store/workspace.js'

export interface ViewedSplit {
  name: string
  isMain: boolean
  settings: Settings
  derived: string[]
  /** The keys that it overrides. */
  own: string[]
  source: WithSplits
}

let latest: { config: Config; status: WorkspaceState['status']; viewed: ViewedSplit } | undefined

/** The split on show. Every control asks, so the answer is kept, and its unchanged parts keep their identity. */
export function viewedSplit(state: WorkspaceState): ViewedSplit | undefined {
  const { config, status } = state
  const name = splitOf(state)
  if (config && (latest?.config !== config || latest.status !== status || latest.viewed.name !== name)) {
    const source = splitsOf(state)
    const viewed = {
      name,
      isMain: isMainSplit(config, name, source),
      settings: settingsFor(config, name, source),
      derived: derivedKeys(config, name, source),
      own: Object.keys(Object.hasOwn(config.splits, name) ? config.splits[name] : {}),
      source,
    }
    latest = { config, status, viewed: keepUnchanged(latest?.viewed, viewed) }
  }
  return latest?.viewed
}
