import path from 'node:path'
import { PythonChild } from '../../hosted/child.js'
import { findPython } from '../../hosted/find-python.js'
import { nameIn } from '../../hosted/names.js'
import { DATASET_BATCH_SIZE, type CodeReference } from '../../hosted/reference.js'
import type { LoaderFacts, PythonOptions } from '../../hosted/types.js'
import type { WorkOptions } from '../../runtime/task.js'

/** The user's own DataLoader, to be measured. */
export interface OwnTarget extends CodeReference, PythonOptions {
  /** For a Dataset that comes with no DataLoader. */
  batchSize?: number
  /** How long one batch may take before it counts as a hang. */
  timeoutMs?: number
}

/** A Python of its own: workers must not inherit files that browsing has opened, and cancelling kills it. */
export async function startTiming<Result>(
  { python: chosen, cwd, onOutput = (text) => void process.stderr.write(text), ...target }: OwnTarget,
  request: object,
  work: WorkOptions,
): Promise<{ child: PythonChild; python: string; result: Result }> {
  const file = path.resolve(target.file)
  const name = await nameIn({ ...target, file })
  const python = await findPython(chosen, work.signal)
  const child = new PythonChild(python, 'batchscope.hosting.timing', { cwd, onOutput })
  try {
    const batchSize = target.batchSize ?? DATASET_BATCH_SIZE
    const opening = { ...request, file, name, batchSize, timeoutMs: target.timeoutMs }
    return { child, python, result: await child.ask<Result>(opening, work) }
  } catch (error) {
    await child.close()
    throw error
  }
}

/** How what was measured differs from what the user wrote. */
export function loaderNotes({ isLoader, batchSize, subclass }: LoaderFacts): string[] {
  return [
    ...(isLoader ? [] : [`A Dataset was named, so it was put in DataLoader(dataset, batch_size=${batchSize}).`]),
    ...(subclass ? [`What ${subclass}.__iter__ adds to a plain DataLoader was not measured.`] : []),
  ]
}
