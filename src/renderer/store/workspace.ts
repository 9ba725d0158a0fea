import { create } from 'zustand'
import { parseConfig } from '../../../engine/config/parse.js'
import type { Config, Settings } from '../../../engine/config/schema.js'
import { withSettings, type WithSplits } from '../../../engine/config/split-settings.js'
import { splitOf, type WorkspaceState } from '../../../engine/service/calls/workspace.js'
import { call } from '../ipc.js'
import { keepUnchanged } from './json.js'
import { sameJson } from '../../../engine/config/same-json.js'
import { reverted } from './revert.js'
import { dismissToasts, showError, showToast } from './toasts.js'

export { splitOf }

const UNDO_STEPS = 200

interface Store extends WorkspaceState {
  /** Rises with every change of config, split or dataset. */
  revision: number
  /** The dataset did not open. This stays true while it is tried again. */
  failed: boolean
  past: Config[]
  future: Config[]
}

export const useWorkspace = create<Store>(() => ({
  name: '',
  sessionId: 0,
  status: { phase: 'empty' },
  lastEdit: 0,
  recent: [],
  revision: 0,
  failed: false,
  past: [],
  future: [],
}))

/** The undo history, once the main process has replaced the config. Pinning and saving only complete the last step. */
function historyAfter(old: Store, state: WorkspaceState): Pick<Store, 'past' | 'future'> {
  const suggested = !state.hasFile && !sameJson(state.startingConfig, old.startingConfig)
  if (state.sessionId !== old.sessionId || suggested || !old.config) return { past: [], future: [] }
  if (state.fileLoads === old.fileLoads) return { past: old.past, future: old.future }
  return { past: [...old.past, old.config], future: [] }
}

/** Takes in the main process's state, but keeps edits that are still on their way there. */
export function receiveState(state: WorkspaceState): void {
  // They speak of the dataset that was open, and their buttons would act on the new one.
  if (state.sessionId !== useWorkspace.getState().sessionId) dismissToasts(({ topic }) => topic === undefined)
  useWorkspace.setState((old) => {
    const sameSession = state.sessionId === old.sessionId
    const behind = sameSession && state.lastEdit < old.lastEdit
    const keepConfig = behind || (sameSession && sameJson(state.config, old.config))
    const viewedSplit = behind ? old.viewedSplit : state.viewedSplit
    const keepStatus = sameJson(state.status, old.status)
    return {
      ...state,
      config: keepConfig ? old.config : state.config,
      status: keepStatus ? old.status : state.status,
      recent: keepUnchanged(old.recent, state.recent),
      startingConfig: keepUnchanged(old.startingConfig, state.startingConfig),
      // A state that has come through JSON lacks the keys that are undefined.
      offer: keepUnchanged(old.offer, state.offer),
      hasFile: state.hasFile,
      viewedSplit,
      lastEdit: behind ? old.lastEdit : state.lastEdit,
      failed: state.status.phase === 'failed' || (state.status.phase === 'opening' && sameSession && old.failed),
      revision: old.revision + (keepConfig && keepStatus && viewedSplit === old.viewedSplit ? 0 : 1),
      ...(!(sameSession && keepConfig) && historyAfter(old, state)),
    }
  })
}

function apply(config: Config, history: Pick<Store, 'past' | 'future'>): void {
  const { sessionId, lastEdit, revision } = useWorkspace.getState()
  // Sent first: messages keep their order, so each query that this edit sets off meets the new config.
  call('workspace.setConfig', { sessionId, edit: lastEdit + 1, config }).catch(showError)
  useWorkspace.setState({ config, lastEdit: lastEdit + 1, revision: revision + 1, ...history })
}

/** Applies an edit as one undo step. Throws CONFIG_INVALID, and changes nothing, if the result is not valid. */
export function changeConfig(change: (config: Config) => unknown): void {
  const { config, past } = useWorkspace.getState()
  if (!config) return
  const next = keepUnchanged(config, parseConfig(change(config), 'setting'))
  if (next !== config) apply(next, { past: [...past, config].slice(-UNDO_STEPS), future: [] })
}

/** Like `changeConfig`, but an invalid edit shows a toast. */
export function editConfig(change: (config: Config) => Config): void {
  try {
    changeConfig(change)
  } catch (error) {
    showError(error)
  }
}

/** The dataset's splits. While it is indexed again they are unknown, and an edit on another must still not reach train. */
export function splitsOf(state: WorkspaceState): WithSplits {
  const { status } = state
  const names = status.phase === 'ready' ? Object.keys(status.dataset.splits) : ['train', splitOf(state)]
  return { splits: Object.fromEntries(names.map((name) => [name, {}])) }
}

/** Edits the settings in force for one split, by default the one on show. Undefined restores a default. */
export function editSettings(changes: Partial<Settings>, split?: string): void {
  const state = useWorkspace.getState()
  editConfig((config) => withSettings(config, split ?? splitOf(state), splitsOf(state), changes))
}

/** Runs `edit`, and says `message` with an Undo that reverts that edit alone, whatever has been edited since. */
export function editWithUndo(message: string, edit: () => void): void {
  const before = useWorkspace.getState().config
  edit()
  const after = useWorkspace.getState().config
  if (after === before) return
  const run = (): void => editConfig((now) => reverted(before, after, now) as Config)
  showToast({ tone: 'success', message, aboutEdit: true, action: { label: 'Undo', run } })
}

/** Looking at another split is not an edit, so it takes no undo step. */
export function setSplit(split: string): void {
  const state = useWorkspace.getState()
  if (split === splitOf(state)) return
  const { sessionId, lastEdit, revision } = state
  call('workspace.viewSplit', { sessionId, edit: lastEdit + 1, split }).catch(showError)
  useWorkspace.setState({ viewedSplit: split, lastEdit: lastEdit + 1, revision: revision + 1 })
}

export function answerOffer(take: boolean): void {
  const { sessionId, offer } = useWorkspace.getState()
  if (take && offer) editConfig(() => offer.config)
  call('workspace.settleOffer', { sessionId }).catch(showError)
}

export function undo(): void {
  const { config, past, future } = useWorkspace.getState()
  const previous = past.at(-1)
  dismissToasts(({ aboutEdit }) => aboutEdit === true)
  if (config && previous) apply(previous, { past: past.slice(0, -1), future: [config, ...future] })
}

export function redo(): void {
  const { config, past, future } = useWorkspace.getState()
  if (config && future.length > 0) apply(future[0], { past: [...past, config], future: future.slice(1) })
}
