import type { DatasetDescription } from '../dataset/description.js'
import type { OpenCode } from '../hosted/types.js'

/** An opened dataset: every split, indexed. Plain data, so it can be sent to any thread. */
export interface Source {
  /** The format's registered name. */
  format: string
  /** The absolute folder that keys are relative to. */
  root: string
  /** Data with no splits of its own has one, named `train`. */
  splits: Record<string, DatasetDescription>
  /** Each split's data files in reading order, as POSIX paths from the root. For a media folder, its metadata files. */
  files: Record<string, string[]>
  /** For a media folder with no metadata: the folder that holds each split's classes or files. The root is ''. */
  folders?: Record<string, string>
  /** One class map for all splits. Empty when there are no named classes. */
  classes: string[]
  warnings: string[]
  /** Where the dataset is the user's own Python, which only its own DataLoader loads. */
  code?: OpenCode
}
