import { z } from 'zod'
import { configSchema, type Config } from '../../config/schema.js'
import type { Field } from '../../dataset/sample.js'
import type { SerialisedError } from '../../errors/errors.js'
import type { LoaderFacts } from '../../hosted/types.js'
import { opSchema } from '../../ops/schemas.js'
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
  /** Where the dataset is the user's own Python, to which the config's settings do not apply. */
  code?: LoaderFacts
}

export type Status =
  | { phase: 'empty' }
  | { phase: 'opening'; progress?: Progress }
  | { phase: 'failed'; error: SerialisedError }
  | { phase: 'ready'; dataset: DatasetSummary }

/** A config that the user may want in place of the one in force. */
export interface Offer {
  /** The config file has changed on disk, or the dataset has edits under the path that it had before. */
  kind: 'changed' | 'moved'
  from: string
  config: Config
}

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
  /** Whether `path` is a config file, which a save then writes to. */
  hasFile?: boolean
  /** How often a reload has replaced the config with its changed file. */
  fileLoads?: number
  offer?: Offer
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

export const demo = z.enum(['scenes', 'detection'])

export type Demo = z.output<typeof demo>

export const workspaceCalls = {
  'workspace.state': nothing.returns<WorkspaceState>(),
  'workspace.open': takes(location).returns(),
  'workspace.openDemo': takes(demo).returns(),
  /** What was open when the app last ran, or else the demo. */
  'workspace.openLast': nothing.returns(),
  'workspace.reload': nothing.returns(),
  'workspace.cancelOpening': nothing.returns(),
  'workspace.close': nothing.returns(),
  'workspace.clearRecent': nothing.returns(),
  /** Says that the client's views are gone, as when its page crashes. The dataset and its config stay. */
  'workspace.leaveViews': nothing.returns(),
  'workspace.setConfig': takes(z.strictObject({ ...edit, config: configSchema })).returns(),
  'workspace.viewSplit': takes(z.strictObject({ ...edit, split: z.string() })).returns(),
  /** Ends the state's offer. To take it, set its config first. */
  'workspace.settleOffer': takes(z.strictObject({ sessionId: z.int() })).returns(),
  /** How many samples of a split each of the dataset's classes has. Undefined where they cannot be counted. */
  'workspace.classCounts': takes(z.string()).returns<number[] | undefined>(),
  /** For each list of ops, whether the field of the split on view takes it. */
  'workspace.fitOps': takes(z.strictObject({ field: z.string(), lists: z.array(z.array(opSchema)) })).returns<
    boolean[]
  >(),
  /** Asks again about modules that were refused. */
  'workspace.reviewModules': nothing.returns(),
  'app.formats': nothing.returns<string[]>(),
}
