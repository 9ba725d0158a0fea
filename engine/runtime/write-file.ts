import { randomBytes } from 'node:crypto'
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { toBatchscopeError } from '../errors/errors.js'
import { realLocation } from './paths.js'

export type FileContent = string | Uint8Array | Uint8Array[]

async function writeDraft(draft: string, content: FileContent): Promise<void> {
  await mkdir(path.dirname(draft), { recursive: true })
  const handle = await open(draft, 'wx')
  try {
    await writeFile(handle, content)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

/**
 * Leaves either the old file or the whole new one, whenever the process dies. Every file is written in full before
 * any takes its place, so a full disk changes none of them.
 * write-file-atomic takes no chunks, and does not notice the short write of a disk that fills up.
 */
export async function writeTogether(files: readonly { file: string; content: FileContent }[]): Promise<void> {
  const staged = await Promise.all(
    files.map(async (entry) => {
      const target = await realLocation(entry.file)
      return { ...entry, target, draft: `${target}.${randomBytes(4).toString('hex')}.tmp` }
    }),
  )
  let current = staged[0]
  try {
    for (current of staged) await writeDraft(current.draft, current.content)
    for (current of staged) await rename(current.draft, current.target)
  } catch (error) {
    await Promise.allSettled(staged.map(({ draft }) => rm(draft, { force: true })))
    // The system names the draft, or no file at all.
    throw toBatchscopeError(Object.assign(error as Error, { path: current.file }))
  }
}

export function writeAtomically(file: string, content: FileContent): Promise<void> {
  return writeTogether([{ file, content }])
}
