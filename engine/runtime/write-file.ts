import { randomBytes } from 'node:crypto'
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { toBatchscopeError } from '../errors/errors.js'
import { realLocation } from './paths.js'

export type FileContent = string | Uint8Array | Uint8Array[]

/**
 * Leaves either the old file or the whole new one, whenever the process dies.
 * write-file-atomic takes no chunks, and does not notice the short write of a disk that fills up.
 */
export async function writeAtomically(file: string, content: FileContent): Promise<void> {
  const target = await realLocation(file)
  const draft = `${target}.${randomBytes(4).toString('hex')}.tmp`
  try {
    await mkdir(path.dirname(target), { recursive: true })
    const handle = await open(draft, 'wx')
    try {
      await writeFile(handle, content)
      await handle.sync()
    } finally {
      await handle.close()
    }
    await rename(draft, target)
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined)
    // The system names the draft, or no file at all.
    throw toBatchscopeError(Object.assign(error as Error, { path: file }))
  }
}
