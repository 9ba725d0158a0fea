import path from 'node:path'
import { fingerprintOf } from '../dataset/column-reader.js'
import { asRecord } from '../dataset/dataset.js'
import type { DatasetDescription } from '../dataset/description.js'
import type { DatasetConfig } from '../dataset/options.js'
import type { Sample } from '../dataset/sample.js'
import { BatchscopeError, isSampleFault, toBatchscopeError } from '../errors/errors.js'
import { plural } from '../errors/wording.js'
import type { WorkOptions } from '../runtime/task.js'
import { askHost } from './client.js'
import { fieldsOf } from './fields.js'
import { findPython } from './find-python.js'
import { CodeHost } from './host.js'
import { usualLayout, type Layout } from './layout.js'
import { nameIn } from './names.js'
import { READER, type ReaderState } from './reader.js'
import { DATASET_BATCH_SIZE, type CodeReference } from './reference.js'
import type { HostAddress, LoaderFacts, OpenCode, PythonOptions } from './types.js'
import { fromPython } from './values.js'

const SAMPLES_SEEN = 9
/** Past this, the samples seen so far must do. */
const SEEING_MS = 5000

interface Opened extends Pick<ReaderState, 'files'> {
  loader: LoaderFacts
  length: number
  /** False where only the first samples of an iterable were kept. */
  whole: boolean
  classes: Record<string, string[]>
  sources: string[]
}

export interface OpenedCode {
  code: OpenCode
  description: DatasetDescription
  root: string
  warnings: string[]
}

function refuseDataKeys({ path: location, format, split, fields, exclude, ...others }: DatasetConfig): void {
  const key =
    exclude.length > 0
      ? 'exclude'
      : Object.entries(others).find(([, value]) => value !== undefined && value !== null)?.[0]
  if (!key) return
  const message = `"dataset.${key}" cannot change what Python code loads.\nRemove it, and do that in ${location}.`
  throw new BatchscopeError('CONFIG_INVALID', message, { path: `dataset.${key}` })
}

/** A few samples, spread over the dataset, by their indices. */
async function seeSamples(
  address: HostAddress,
  length: number,
  label: string,
): Promise<{ seen: Map<number, Sample>; usual: Layout }> {
  const spread = Array.from({ length: SAMPLES_SEEN }, (_, at) => Math.floor((at * length) / SAMPLES_SEEN))
  const seen = new Map<number, Sample>()
  const layouts: Layout[] = []
  const deadline = performance.now() + SEEING_MS
  let fault: string | undefined
  for (const index of new Set(spread)) {
    try {
      const [sample] = await askHost(address, 'samples', { index, most: 1 })
      const value = fromPython(sample.value)
      layouts.push(sample.layout)
      if (value !== null) seen.set(index, asRecord(value))
    } catch (thrown) {
      const error = toBatchscopeError(thrown)
      if (!isSampleFault(error)) throw error
      fault ??= `Cannot read sample ${index} of ${label}: ${error.message}`
    }
    if (seen.size > 0 && performance.now() > deadline) break
  }
  if (seen.size > 0) return { seen, usual: usualLayout(layouts) }
  throw new BatchscopeError(
    'PYTHON_FAILED',
    fault ?? `The samples of ${label} are None.\nReturn them from __getitem__.`,
  )
}

/** Runs the user's file, and describes the dataset that it names. Python lasts until `signal` aborts, or we exit. */
export async function openCode(
  reference: CodeReference,
  dataset: DatasetConfig,
  { signal, onProgress, ...options }: WorkOptions & PythonOptions = {},
): Promise<OpenedCode> {
  refuseDataKeys(dataset)
  const file = path.resolve(reference.file)
  const name = await nameIn({ ...reference, file })
  const label = `${path.basename(file)}:${name}`
  onProgress?.({ label: `Running ${path.basename(file)}`, done: 0 })
  const python = await findPython(options.python, signal)
  const onOutput = options.onOutput ?? ((text) => void process.stderr.write(text))
  const host = new CodeHost(python, { file, name, batchSize: DATASET_BATCH_SIZE }, { ...options, onOutput })
  const { address } = host
  signal?.addEventListener('abort', () => void host.close(), { once: true })
  try {
    const { loader, length, whole, classes, files, sources } = await host.start<Opened>({ signal, onProgress })
    if (length === 0) throw new BatchscopeError('DATASET_EMPTY', `${label} has no samples.\nCheck the paths in it.`)
    const { seen, usual } = await seeSamples(address, length, label)
    const [index] = seen.keys()
    const steps = await askHost(address, 'steps', { index, epoch: 0 }).catch(() => [])
    signal?.throwIfAborted()
    const normalisations = steps.flatMap(({ normalisation }) => normalisation ?? [])
    const fields = fieldsOf([...seen.values()], { classes, normalisations })
    const state: ReaderState = { address, length, usual, files }
    const cut = `${label} is a stream, and only its first ${plural(length, 'sample')} are shown and checked.`
    return {
      code: { file, name, python, cwd: options.cwd, loader, normalisations, sources, address },
      description: { reader: READER, state, length, fields, fingerprint: fingerprintOf([label, length], []) },
      root: files?.root ?? path.dirname(file),
      warnings: whole ? [] : [cut],
    }
  } catch (error) {
    await host.close()
    throw error
  }
}
