import { lstat, readFile } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { isFolder } from '../runtime/paths.js'
import { writeTogether } from '../runtime/write-file.js'
import { refuseInsideDataset } from './dataset-guard.js'
import type { ExportFile } from './types.js'

export interface SaveOptions {
  /** The config's absolute `dataset.path`, and its source's root. Nothing is saved inside the dataset. */
  dataset?: { path: string; root: string }
  /** Whether to replace files, or a way to ask. */
  overwrite?: boolean | ((names: string[]) => Promise<boolean>)
}

async function checkDestination(file: string, dataset: SaveOptions['dataset']): Promise<void> {
  if (dataset) await refuseInsideDataset(file, dataset.path, dataset.root)
  const folder = path.dirname(file)
  const blocked = (await isFolder(file)) || ((await exists(folder)) && !(await isFolder(folder)))
  if (blocked) {
    throw new BatchscopeError(
      'USAGE',
      `Cannot write ${file}: a file is where a folder must be, or the reverse.\nChoose another folder.`,
    )
  }
}

async function exists(location: string): Promise<boolean> {
  return (await lstat(location).catch(() => undefined)) !== undefined
}

/** The script if it is there, and any other file that would change: a second target may join the first. */
async function namesAtRisk(files: readonly ExportFile[], folder: string): Promise<string[]> {
  const names: string[] = []
  for (const { name, text } of files) {
    const file = path.join(folder, name)
    if (!(await exists(file))) continue
    if (name === files[0].name || (await readFile(file, 'utf8').catch(() => undefined)) !== text) names.push(name)
  }
  return names
}

/** Saves what `buildExport` made. Rejects with FILE_EXISTS, having written nothing, unless it may overwrite. */
export async function saveExport(files: readonly ExportFile[], to: string, options: SaveOptions = {}): Promise<void> {
  const { dataset, overwrite = false } = options
  const folder = path.resolve(to)
  for (const { name } of files) await checkDestination(path.join(folder, name), dataset)
  const names = await namesAtRisk(files, folder)
  if (names.length > 0 && !(typeof overwrite === 'boolean' ? overwrite : await overwrite(names))) {
    throw new BatchscopeError(
      'FILE_EXISTS',
      `${folder} already has ${listOf(names)}.\nChoose another folder, or add --force to overwrite.`,
      { path: path.join(folder, names[0]) },
    )
  }
  await writeTogether(files.map(({ name, text }) => ({ file: path.join(folder, name), content: text })))
}
