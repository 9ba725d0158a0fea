import { access } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { removeAbandoned } from '../../storage/cache/expiry.js'
import { cacheFolder } from '../../runtime/locations.js'
import { runTask, type WorkOptions } from '../../runtime/task.js'

export function demoFolder(): string {
  return path.join(cacheFolder(), 'demo-1', 'scenes')
}

export async function ensureDemo(options: WorkOptions): Promise<void> {
  const folder = demoFolder()
  await removeAbandoned(path.dirname(folder), /^scenes-draft-/)
  try {
    await access(folder).catch(() => runTask(new URL('./draw-task.js', import.meta.url), folder, options))
  } catch (error) {
    if (!(error instanceof BatchscopeError) || error.code !== 'DISK_FULL') throw error
    const advice = 'Free some space, or set BATCHSCOPE_CACHE to another folder.'
    throw new BatchscopeError('DISK_FULL', `There is no space left to draw the demo dataset in ${folder}.\n${advice}`)
  }
}
