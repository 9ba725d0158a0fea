import { BatchscopeError } from '../errors/errors.js'

const MiB = 2 ** 20

/** Bounds on what a file may ask of us, set well above real use. Check one before allocating. See docs/reference/limits.md. */
export const LIMITS = {
  /** A header or footer that is read whole: safetensors, Parquet, Arrow. */
  headerBytes: 128 * MiB,
  /** An npy header, or a PAX header or GNU long name in a tar file. */
  shortHeaderBytes: MiB,
  /** A README, `state.json` or other file that says which files hold the data. */
  manifestBytes: 64 * MiB,
  /** The different extensions in one split of a WebDataset. */
  tarFields: 1000,
  /** One line or record of a text file. */
  lineBytes: 64 * MiB,
  /** Levels of lists and objects in one value. */
  nesting: 128,
  /** One image file, tar member, array row or cell. */
  valueBytes: 1024 * MiB,
  dimensions: 64,
  /** The rows of an array of no bytes, which the size of its file does not bound. */
  emptyRows: 10_000_000,
  /** The paths that one brace pattern stands for. */
  patternPaths: 1_000_000,
  /** How much of a split's files its digest reads whole. The rest is sampled. */
  digestedBytes: 2048 * MiB,
  /** The highest label in a class map. */
  label: 10_000_000,
} as const

/** How far compressed data may grow. Deflate stops near 1,000 to 1, which only constant bytes reach. */
export function unpackedLimit(packedBytes: number): number {
  const override = Number(process.env.BATCHSCOPE_MAX_UNPACKED)
  return override > 0 ? override : Math.max(512 * MiB, 250 * packedBytes)
}

/** How much of the disk downloads may keep, and again the shared cache, and unpacked copies unless running processes use more. */
export function cacheLimit(): number {
  const override = Number(process.env.BATCHSCOPE_MAX_CACHE || NaN)
  return override >= 0 ? override : 20 * 1024 * MiB
}

/** `cause` says what is too large and gives the limit. */
export function limitError(file: string, cause: string, fix = 'Check that the file is not damaged.'): BatchscopeError {
  return new BatchscopeError('LIMIT_EXCEEDED', `Cannot read ${file}: ${cause}.\n${fix}`, { path: file })
}
