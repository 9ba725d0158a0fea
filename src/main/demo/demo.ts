import { access } from 'node:fs/promises'
import path from 'node:path'
import { cacheFolder } from '../../../engine/runtime/locations.js'
import { runTask, type WorkOptions } from '../../../engine/runtime/task.js'

export function demoFolder(): string {
  return path.join(cacheFolder(), 'demo-1', 'scenes')
}

export async function ensureDemo(options: WorkOptions): Promise<void> {
  await access(demoFolder()).catch(() => runTask(new URL('./draw-task.js', import.meta.url), demoFolder(), options))
}
