import path from 'node:path'
import type { DatasetConfig } from '../../dataset/options.js'
import type { BatchscopeError } from '../../errors/errors.js'
import { scratchFolder } from '../../testing/environment.js'
import { open } from './datasets.js'

type Files = Record<string, string | Buffer>

/** CSV files of one row, which holds the file's name. */
export function tables(...names: string[]) {
  return Object.fromEntries(names.map((name) => [name, `text,n\n${name},1\n`]))
}

export async function filesOf(files: Files, options?: Partial<DatasetConfig>, within = '') {
  return (await open(path.join(scratchFolder(files), within), options)).files
}

/** Each reading that the question about these files offers, opened from its config. */
export async function openReadings(files: Files, within = '') {
  const readings = await open(path.join(scratchFolder(files), within)).then(
    () => [],
    ({ details }: BatchscopeError) => details.readings ?? [],
  )
  return Promise.all(readings.map(({ dataset }) => open(dataset.path as string, dataset)))
}

export async function readingsOf(files: Files, within?: string) {
  return (await openReadings(files, within)).map((source) => source.files)
}
