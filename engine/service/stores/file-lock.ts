import { mkdir, open, readFile, rm, stat } from 'node:fs/promises'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'

const RETRY_MS = 10
/** A save takes milliseconds. A lock this old has lost its owner, even if another process now has that id. */
const STALE_MS = 10_000

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code

function hasEnded(processId: number): boolean {
  try {
    return !process.kill(processId, 0)
  } catch (error) {
    return codeOf(error) === 'ESRCH'
  }
}

async function removeIfStale(lock: string): Promise<void> {
  const owner = Number(await readFile(lock, 'utf8'))
  const stale = (owner > 0 && hasEnded(owner)) || Math.abs(Date.now() - (await stat(lock)).mtimeMs) > STALE_MS
  if (stale) await rm(lock)
}

async function acquire(lock: string): Promise<void> {
  await mkdir(path.dirname(lock), { recursive: true })
  for (;;) {
    const handle = await open(lock, 'wx').catch(async (error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error
      await removeIfStale(lock).catch((failure: unknown) => {
        if (codeOf(failure) !== 'ENOENT') throw failure
      })
    })
    // On a full disk the lock stays empty, and still holds.
    if (handle)
      return void (await Promise.allSettled([handle.write(String(process.pid)).finally(() => handle.close())]))
    await delay(RETRY_MS)
  }
}

/** Keeps other running copies of the app away from `file`. Where no lock can be made, `work` meets the reason. */
export async function withFileLock<Result>(file: string, work: () => Promise<Result>): Promise<Result> {
  const lock = `${file}.lock`
  const held = await acquire(lock).then(
    () => true,
    () => false,
  )
  try {
    return await work()
  } finally {
    if (held) await rm(lock, { force: true })
  }
}
