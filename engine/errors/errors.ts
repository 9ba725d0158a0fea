import { describeMachineFault } from './machine-faults.js'

/** Every error code, with the CLI's exit status: 1 for bad data or a failed run, 2 for bad usage or config. */
const EXIT_STATUS = {
  USAGE: 2,
  CONFIG_INVALID: 2,
  STATE_MISMATCH: 2,
  MEMORY_LIMIT: 2,
  NOT_SERIALISABLE: 2,
  EXPORT_UNSUPPORTED: 2,
  FILE_EXISTS: 2,
  CONSENT_NEEDED: 2,
  PATH_NOT_FOUND: 1,
  DATASET_EMPTY: 1,
  FORMAT_UNSUPPORTED: 1,
  FORMAT_AMBIGUOUS: 1,
  DATA_CORRUPT: 1,
  DATA_TRUNCATED: 1,
  SOURCE_CHANGED: 1,
  MEDIA_MIXED: 1,
  LIMIT_EXCEEDED: 1,
  VALUE_MISSING: 1,
  INDEX_OUT_OF_RANGE: 1,
  DTYPE_MISMATCH: 1,
  SHAPE_INVALID: 1,
  TRANSFORM_FAILED: 1,
  COLLATE_FAILED: 1,
  SKIP_BUDGET: 1,
  WORKER_FAILED: 1,
  GPU_UNAVAILABLE: 1,
  GPU_LOST: 1,
  PYTHON_FAILED: 1,
  ELECTRON_UNAVAILABLE: 1,
  SSH_UNREACHABLE: 1,
  SSH_REFUSED: 1,
  ENGINE_UNAVAILABLE: 1,
  DISK_FULL: 1,
  IO_FAILED: 1,
  MACHINE_FAULT: 1,
  CLOSED: 1,
  ABORTED: 130,
  UNEXPECTED: 1,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

/** What one sample can be to blame for. Any other fault would strike good samples too. */
const SAMPLE_FAULTS: ReadonlySet<ErrorCode> = new Set([
  'PATH_NOT_FOUND',
  'FORMAT_UNSUPPORTED',
  'DATA_CORRUPT',
  'DATA_TRUNCATED',
  'LIMIT_EXCEEDED',
  'VALUE_MISSING',
  'INDEX_OUT_OF_RANGE',
  'DTYPE_MISMATCH',
  'SHAPE_INVALID',
  'NOT_SERIALISABLE',
  'TRANSFORM_FAILED',
  'COLLATE_FAILED',
  'IO_FAILED',
  'UNEXPECTED',
] as const)

export const STAGES = ['read', 'decode', 'transform', 'collate'] as const
export type Stage = (typeof STAGES)[number]

/** One likely meaning of data that has several. */
export interface Reading {
  title: string
  /** The config's `dataset` that gives it. */
  dataset: Record<string, unknown>
  /** What opening it gives, such as "train 12, test 3; fields image, label". */
  summary?: string
}

/** Where an error happened, as far as that is known. */
export interface ErrorDetails {
  index?: number
  key?: string
  field?: string
  stage?: Stage
  /** For a fault of the transforms: the split whose they are, where the dataset has others. */
  split?: string
  /** A file, or for `CONFIG_INVALID` the dotted path of the key. */
  path?: string
  /** For `FORMAT_AMBIGUOUS`: the choices, likeliest first. Each opens with no further question. */
  readings?: Reading[]
}

export interface SerialisedError {
  code: ErrorCode
  message: string
  details: ErrorDetails
}

/** An error with a stable `code`. Its message gives the cause, then the fix. */
export class BatchscopeError extends Error {
  override readonly name = 'BatchscopeError'

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: ErrorDetails = {},
    options?: ErrorOptions,
  ) {
    super(message, options)
  }

  toJSON(): SerialisedError {
    return { code: this.code, message: this.message, details: this.details }
  }
}

export function exitStatusOf(code: ErrorCode): number {
  return EXIT_STATUS[code]
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function abortedError(): BatchscopeError {
  return new BatchscopeError('ABORTED', 'The work was cancelled.')
}

/** Gives anything thrown a code, and turns the operating system's errors into advice. */
export function toBatchscopeError(error: unknown, fallback: ErrorCode = 'UNEXPECTED'): BatchscopeError {
  if (error instanceof BatchscopeError) return error
  const { code, path, name, syscall } = Object(error) as Partial<Record<'code' | 'path' | 'name' | 'syscall', string>>
  const wrap = (as: ErrorCode, message: string): BatchscopeError =>
    new BatchscopeError(as, message, path ? { path } : {}, { cause: error })
  const file = path ?? 'the file'
  if (name === 'AbortError') return abortedError()
  const machineFault = describeMachineFault(error)
  if (machineFault) return wrap('MACHINE_FAULT', machineFault)
  if (code === 'ENOENT') {
    return wrap('PATH_NOT_FOUND', `Cannot find ${file}.\nCheck the path, and that its drive is still mounted.`)
  }
  if (code === 'ENOSPC' || code === 'EDQUOT' || code === 'EFBIG') {
    return wrap('DISK_FULL', `There is no space left to write ${file}.\nFree some space, or choose another folder.`)
  }
  if (code === 'EACCES' || code === 'EPERM' || code === 'EROFS') {
    return wrap('IO_FAILED', `Access to ${file} was denied.\nCheck its permissions, or choose another location.`)
  }
  return wrap(syscall ? 'IO_FAILED' : fallback, messageOf(error))
}

/** Only such a fault may be skipped, remembered, reported as an unreadable sample, or answered with "exclude it". */
export function isSampleFault({ code }: { code: ErrorCode }): boolean {
  return SAMPLE_FAULTS.has(code)
}

/** Begins a `catch` that blames the data or passes over it: a fault of the machine or the config goes on as it is. */
export function rethrowUnlessSampleFault(thrown: unknown): void {
  const error = toBatchscopeError(thrown)
  if (!isSampleFault(error)) throw error
}

/** Thread and IPC boundaries drop an Error's own properties, so errors cross them in this form. */
export function serialiseError(error: unknown): SerialisedError {
  return toBatchscopeError(error).toJSON()
}

export function reviveError({ code, message, details }: SerialisedError): BatchscopeError {
  return new BatchscopeError(code, message, details)
}
