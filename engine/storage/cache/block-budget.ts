import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../runtime/locations.js'
import { cacheLimit } from '../limits.js'

/*
 * Every writer appends one byte to the tally for each unit of disk that it is about to take. Appending is atomic, so
 * the tally's size counts for all processes with no lock. Trimming counts afresh, which mends any drift.
 */

const UNIT_BYTES = 4096
/** Trimming looks at every file, so it frees enough not to come again soon. */
const KEPT_SHARE = 0.85
/** The tally counts too much, so what proves to take less than this is left alone. */
const RECOUNT_SHARE = 0.97
const MOST_CREDIT_BYTES = 2 ** 22
/** The folder may also hold files of the user's. Drafts and claims that were left behind age and go as blocks do. */
const OURS = /^[\da-f]{32}(\.[\w-]+)?$/
const SHELVES = [...'0123456789abcdef']

/** What this thread has counted in the tally and not yet used, which saves most visits to it. */
let credit = { folder: '', units: 0 }
let known = { setting: '', folder: '' }

export function blocksFolder(): string {
  const setting = process.env.BATCHSCOPE_CACHE ?? ''
  if (setting !== known.setting || !known.folder) known = { setting, folder: path.join(cacheFolder(), 'downloads') }
  return known.folder
}

const tallyFile = (): string => `${blocksFolder()}${path.sep}tally`
const tallied = (): number => (statSync(tallyFile(), { throwIfNoEntry: false })?.size ?? 0) * UNIT_BYTES
const unitsOf = (bytes: number): number => Math.ceil(bytes / UNIT_BYTES)

function storedFiles(): { location: string; bytes: number; usedMs: number }[] {
  const shelves = readdirSync(blocksFolder()).filter((name) => SHELVES.includes(name))
  return shelves.flatMap((shelf) =>
    readdirSync(path.join(blocksFolder(), shelf)).flatMap((name) => {
      const location = path.join(blocksFolder(), shelf, name)
      const found = OURS.test(name) && statSync(location, { throwIfNoEntry: false })
      return found ? { location, bytes: unitsOf(found.size) * UNIT_BYTES, usedMs: found.mtimeMs } : []
    }),
  )
}

/** Removes the least lately used blocks, down to what `wanted` gives for the bytes in use. Never fails. */
export function trimBlocks(wanted: (used: number) => number): void {
  try {
    const before = tallied()
    const files = storedFiles().sort((a, b) => a.usedMs - b.usedMs)
    let used = files.reduce((sum, { bytes }) => sum + bytes, 0)
    const most = wanted(used)
    for (const { location, bytes } of files) {
      if (used <= most) break
      rmSync(location, { force: true })
      used -= bytes
    }
    truncateSync(tallyFile(), unitsOf(used + Math.max(0, tallied() - before)))
  } catch {
    // There are none, or the folder is read-only.
  }
}

/** Applies a cap that has been lowered. */
export function keepBlocksWithinCap(): void {
  if (tallied() > cacheLimit()) trimBlocks((stored) => (stored > cacheLimit() ? KEPT_SHARE * cacheLimit() : stored))
}

/** Counts a file that is about to be written. False if it can never fit. */
export function makeRoomFor(bytes: number): boolean {
  if (credit.folder === blocksFolder() && (credit.units -= unitsOf(bytes)) >= 0) return true
  const [limit, used] = [cacheLimit(), tallied()]
  const units = Math.max(unitsOf(bytes), unitsOf(Math.min(MOST_CREDIT_BYTES, limit / 512)))
  const needed = units * UNIT_BYTES
  if (needed > KEPT_SHARE * limit) return false
  if (used === 0) mkdirSync(blocksFolder(), { recursive: true, mode: 0o700 })
  if (used + needed > limit)
    trimBlocks((stored) => (stored + needed > RECOUNT_SHARE * limit ? KEPT_SHARE * limit - needed : stored))
  appendFileSync(tallyFile(), Buffer.alloc(units))
  credit = { folder: blocksFolder(), units: units - unitsOf(bytes) }
  return true
}
