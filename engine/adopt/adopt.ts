import path from 'node:path'
import { parseConfig } from '../config/parse.js'
import { CONFIG_VERSION, type Config } from '../config/schema.js'
import { PythonChild } from '../hosted/child.js'
import type { CodeReference } from '../hosted/reference.js'
import { packageRoot } from '../runtime/locations.js'
import type { WorkOptions } from '../runtime/task.js'
import { chooseSamples } from './choose-samples.js'
import { Destination, type Overwrite } from './destination.js'
import { ImageOps } from './image-ops.js'
import type { Adoption, LoaderParts, Unsupported } from './types.js'
import { usage } from './usage.js'

export const ADOPTING_MODULE = 'batchscope.adopting.adoption'

/** For a DataLoader that has none. */
const DEFAULT_WORKERS = 2

const PILLOW_IMAGES: Unsupported = {
  name: 'transform',
  reason: 'It gives Pillow images, which a DataLoader cannot batch. End it with ToTensor.',
}
const UNSEEDED: Unsupported = {
  name: 'random_split',
  reason:
    'The script chooses other samples each time that it runs, so a saved choice would overlap its other splits. ' +
    'Seed the split, as with generator=torch.Generator().manual_seed(0) or random_state=0.',
}

export interface AdoptOptions extends WorkOptions {
  out: string
  overwrite: Overwrite
  /** How long each loader's turn at being timed lasts. */
  turnSeconds?: number
}

/** Lends a Python in which the user's file has not run yet. */
export type WithPython = <Result>(use: (python: PythonChild) => Promise<Result>) => Promise<Result>

interface Tested {
  compared: number
  largestDifference: number
  difference: string | null
  rates: [pytorch: number, batchscope: number] | null
}

export function withNewPython(executable: string, cwd?: string): WithPython {
  return (use) => {
    const python = new PythonChild(executable, ADOPTING_MODULE, { cwd })
    return use(python).finally(() => python.close())
  }
}

function failed(unsupported: Unsupported[]): Adoption {
  const distinct = [...new Map(unsupported.map(({ name, reason }) => [name, reason]))]
  const [names, reasons] = [distinct.map(([name]) => name), distinct.map(([, reason]) => reason)]
  return { same: false, compared: 0, speedUp: null, unsupported: names, reasons, written: [], lines: [], notes: [] }
}

/** A split that is drawn anew in each run would leak into the part that the script still draws for itself. */
function mayBeRandomSplit({ format, indices = {} }: Config['dataset']): boolean {
  return format === 'npz' || Object.values(indices).some(({ keep }) => keep.includes(' '))
}

/** Turns the user's loader into a config, and writes it only once their samples have proved the same. */
export function adopt(
  target: Required<CodeReference>,
  withPython: WithPython,
  options: AdoptOptions,
): Promise<Adoption> {
  const { out, overwrite, turnSeconds = 1, ...work } = options
  const destination = new Destination(out)
  return withPython(async (python) => {
    work.onProgress?.({ label: `Running ${path.basename(target.file)}`, done: 0 })
    const arraysFile = path.join(python.scratch, path.basename(destination.arrays))
    const parts = await python.ask<LoaderParts>({ call: 'describe', ...target, arraysFile }, work)
    const image = new ImageOps(parts.steps ?? [])
    const unsupported = [...parts.unsupported, ...image.unsupported]
    if (unsupported.length > 0) return failed(unsupported)
    if (parts.steps && image.givesPillow) return failed([PILLOW_IMAGES])
    const dataset = await chooseSamples(parts, work)
    if ('reason' in dataset) return failed([dataset])
    const workers = parts.numWorkers || DEFAULT_WORKERS
    const transforms = image.ops.length > 0 ? { image: image.ops } : {}
    const config = parseConfig({ version: CONFIG_VERSION, dataset, transforms, workers, ...parts.settings })
    await destination.check(config, parts.folder, overwrite)
    const isRedrawn = (other: PythonChild) =>
      other.ask<boolean>({ call: 'isRedrawn', ...target, witnesses: parts.witnesses }, work)
    if (mayBeRandomSplit(config.dataset) && (await withPython(isRedrawn))) return failed([UNSEEDED])

    const { tolerance, level } = image
    const environment = { BATCHSCOPE_ENGINE: packageRoot, BATCHSCOPE_NODE: process.execPath }
    const request = { call: 'test', config, tolerance: { ...tolerance, level }, environment, turnSeconds }
    const { compared, largestDifference, difference, rates } = await python.ask<Tested>(request, work)
    const compare = { ...failed([]), compared, tolerance, largestDifference }
    if (!rates) return { ...compare, difference: difference ?? undefined }
    return {
      ...compare,
      same: true,
      speedUp: Number((rates[1] / rates[0]).toPrecision(3)),
      speeds: {
        pytorch: { samplesPerSecond: rates[0], workers: parts.numWorkers },
        batchscope: { samplesPerSecond: rates[1], workers },
      },
      written: await destination.write(config),
      ...usage(config, parts, destination.config),
    }
  })
}
