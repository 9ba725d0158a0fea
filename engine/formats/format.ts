import type { DatasetConfig } from '../dataset/options.js'
import type { Progress } from '../runtime/task.js'
import type { PythonForm } from './python-form.js'
import type { Source } from './source.js'
import type { DataFile } from '../storage/file-ref.js'
import type { Listing } from '../storage/listing/list.js'

/** The files of one entry of `dataset.files`, or of a manifest. */
export interface StatedPart {
  /** The folder that the entry names, a file's folder, or a pattern's up to its first wildcard. The root is ''. */
  folder: string
  /** From the root, in listing order. */
  keys: readonly string[]
  /** What the entry named. A manifest's pattern counts as a folder, since all that it stands for must be there. */
  origin: Listing['origin']
}

/** Which files make each split, where the config or the dataset's own manifest says so. */
export type StatedSplits = ReadonlyMap<string, readonly StatedPart[]>

export interface SplitListing extends Listing {
  stated?: StatedSplits
}

/** What a format is handed. It runs in a thread of its own, so it may block. */
export interface IndexContext extends Pick<Listing, 'root' | 'origin'> {
  /** The files that this format claimed, in listing order. Never empty. */
  keys: readonly string[]
  /** Where given, no name is to be searched for a split. It holds files of any kind: see `statedParts`. */
  stated?: StatedSplits
  /** Every listed file, of any kind. */
  listed: readonly string[]
  /** Every visible folder under the root, empty ones too. Empty unless the path named a folder. */
  folders: readonly string[]
  /** For image and audio folders: the listed files named `metadata.csv` and the like, and their format. */
  metadata?: { keys: readonly string[]; format: Format }
  options: DatasetConfig
  /** The data is on a server, and may never be read whole or would not fit the cache. So download as little as can be. */
  skims?: boolean
  /** A claimed file or metadata file, with its size and time. Not for files that are one sample each. */
  file: (key: string) => DataFile
  /** A file that need not be listed, such as `dataset_info.json`. */
  sidecar: (key: string) => Promise<DataFile | undefined>
  /** The format that claims a file's name. Formats cannot import the registry, which imports them. */
  formatClaiming: (key: string) => Format | undefined
  /** Throttled, so call it freely. */
  report: (update: Progress) => void
  /** Repeats are dropped. */
  warn: (message: string) => void
}

/** `format` defaults to the registered name, and `classes` to those of the first label field that has any. */
export type IndexedData = Pick<Source, 'splits' | 'files' | 'folders'> & Partial<Pick<Source, 'format' | 'classes'>>

export type Indexer = (context: IndexContext) => Promise<IndexedData>

export interface FormatModule {
  index: Indexer
  /** Without it, the format has no PyTorch export. */
  python?: PythonForm
}

export interface Format {
  /** The value of `dataset.format`. */
  name: string
  /** Tested against each file's base name. */
  claims: RegExp
  /** How a single file starts, read as Latin-1, for one whose name says nothing. */
  signature?: RegExp
  /** Whether each file is a sample, as in a folder of photos, and does not hold many. */
  oneSampleEach?: boolean
  /** For images with annotations. No file's name shows such a format: see annotations/detect.ts. */
  annotated?: boolean
  /** Imported only when used, so that no format pays for another's libraries. */
  load(): Promise<FormatModule>
}
