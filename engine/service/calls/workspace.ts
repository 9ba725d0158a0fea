import { z } from 'zod'
import { configSchema, type Config } from '../../config/schema.js'
import type { Field } from '../../dataset/sample.js'
import type { SerialisedError } from '../../errors/errors.js'
import type { Progress } from '../../runtime/task.js'
import { takes } from './call.js'

export interface DatasetSummary {
  /** Changes whenever the dataset is opened or indexed again. */
  sourceId: number
  format: string
  root: string
  splits: Record<string, { length: number; fields: Field[] }>
  /** The config's own split when it names none. */
  defaultSplit: string
  classes: string[]
  warnings: string[]
}

export type Status =
  | { phase: 'empty' }
  | { phase: 'opening'; progress?: Progress }
  | { phase: 'failed'; error: SerialisedError }
  | { phase: 'ready'; dataset: DatasetSummary }

export interface WorkspaceState {
  /** The dataset or config file that the user chose. */
  path?: string
  name: string
  /** Changes when the user opens a path, which starts a new undo history. */
  sessionId: number
  status: Status
  /** Absent when there is nothing to edit, as for a config file that cannot be read. */
  config?: Config
  /** What the config was before any edit in the app. */
  startingConfig?: Config
  /** The split that the user chose to look at, which is no part of the config. */
  viewedSplit?: string
  /** The number of the session's last edit or choice of split that this state includes. */
  lastEdit: number
  recent: string[]
}

/** The split that the views show: the one chosen, while the dataset has it, and otherwise the config's own. */
export function splitOf({
  config,
  status,
  viewedSplit,
}: Pick<WorkspaceState, 'config' | 'status' | 'viewedSplit'>): string {
  const dataset = status.phase === 'ready' ? status.dataset : undefined
  if (viewedSplit !== undefined && (!dataset || Object.hasOwn(dataset.splits, viewedSplit))) return viewedSplit
  return config?.dataset.split ?? dataset?.defaultSplit ?? 'train'
}

const edit = { sessionId: z.int(), edit: z.int() }
const nothing = takes(z.undefined())
export const location = z.string().min(1).max(32_768)

export const workspaceCalls = {
  'workspace.state': nothing.returns<WorkspaceState>(),
  'workspace.open': takes(location).returns(),
  'workspace.openDemo': nothing.returns(),
  'workspace.reload': nothing.returns(),
  'workspace.cancelOpening': nothing.returns(),
  'workspace.close': nothing.returns(),
  'workspace.clearRecent': nothing.returns(),
  /** Says that the client's views are gone, as when its page crashes. The dataset and its config stay. */
  'workspace.leaveViews': nothing.returns(),
  'workspace.setConfig': takes(z.strictObject({ ...edit, config: configSchema })).returns(),
  'workspace.viewSplit': takes(z.strictObject({ ...edit, split: z.string() })).returns(),
  /** Asks again about modules that were refused. */
  'workspace.reviewModules': nothing.returns(),
  'app.formats': nothing.returns<string[]>(),
}
