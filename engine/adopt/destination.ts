import { existsSync } from 'node:fs'
import { copyFile, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { formatConfig } from '../config/file.js'
import type { Config } from '../config/schema.js'
import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { refuseInsideDataset } from '../export/dataset-guard.js'
import { isFolder } from '../runtime/paths.js'
import { writeAtomically } from '../runtime/write-file.js'

/** Whether to replace files, or a way to ask. */
export type Overwrite = boolean | ((files: string[]) => Promise<boolean>)

/** Where the config goes, and beside it the arrays of a dataset that exists only in memory. */
export class Destination {
  readonly config: string
  readonly arrays: string

  constructor(out: string) {
    this.config = path.resolve(out)
    this.arrays = `${this.config.replace(/\.json$/i, '')}.npz`
  }

  private filesOf({ dataset }: Config): string[] {
    return dataset.format === 'npz' ? [this.config, this.arrays] : [this.config]
  }

  /** `folder` is the one that the user's dataset reads. */
  async check(config: Config, folder: string | null, overwrite: Overwrite): Promise<void> {
    const files = this.filesOf(config)
    for (const file of files) {
      if (await isFolder(file))
        throw new BatchscopeError('USAGE', `Cannot write ${file}: it is a folder.\nName a file.`)
      if (folder) await refuseInsideDataset(file, folder, folder)
    }
    const taken = files.filter((file) => existsSync(file))
    if (taken.length === 0 || (typeof overwrite === 'boolean' ? overwrite : await overwrite(taken))) return
    const message = `Did not overwrite ${listOf(taken)}.\nChoose another file, or add --force.`
    throw new BatchscopeError('FILE_EXISTS', message, { path: taken.at(-1) })
  }

  async write(config: Config): Promise<string[]> {
    const [files, folder] = [this.filesOf(config), path.dirname(this.config)]
    const dataset = { ...config.dataset }
    if (files.includes(this.arrays)) {
      await mkdir(folder, { recursive: true })
      await copyFile(dataset.path, this.arrays)
      dataset.path = this.arrays
    }
    await writeAtomically(this.config, formatConfig({ ...config, dataset }, folder))
    return files
  }
}
