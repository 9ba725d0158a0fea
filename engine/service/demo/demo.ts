import { access } from 'node:fs/promises'
import path from 'node:path'
import { BatchscopeError } from '../../errors/errors.js'
import { removeAbandoned } from '../../storage/cache/expiry.js'
import { cacheFolder } from '../../runtime/locations.js'
import { runTask, type WorkOptions } from '../../runtime/task.js'
import type { Demo } from '../calls/workspace.js'
import type { DrawRequest } from './draw-task.js'

export const DEMO_TITLES: Record<Demo, string> = { scenes: 'Demo dataset', detection: 'Detection demo' }

export function demoFolder(demo: Demo): string {
  return path.join(cacheFolder(), 'demo-1', demo)
}

export function demoAt(location: string | undefined): Demo | undefined {
  return (Object.keys(DEMO_TITLES) as Demo[]).find((demo) => demoFolder(demo) === location)
}

export async function ensureDemo(demo: Demo, options: WorkOptions): Promise<void> {
  const folder = demoFolder(demo)
  const request: DrawRequest = { demo, folder }
  await removeAbandoned(path.dirname(folder), /^\w+-draft-/)
  try {
    await access(folder).catch(() => runTask(new URL('./draw-task.js', import.meta.url), request, options))
  } catch (error) {
    if (!(error instanceof BatchscopeError) || error.code !== 'DISK_FULL') throw error
    const advice = 'Free some space, or set BATCHSCOPE_CACHE to another folder.'
    throw new BatchscopeError('DISK_FULL', `There is no space left to draw the demo dataset in ${folder}.\n${advice}`)
  }
}
