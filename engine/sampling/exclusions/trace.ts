import path from 'node:path'
import type { DatasetDescription } from '../../dataset/description.js'
import { BatchscopeError } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { fileOfRow, Finder, type Allowance } from './finder.js'

export interface TraceRequest {
  splits: DatasetDescription[]
  /** Each excluded key, with its pin if it has one. */
  pins: Map<string, string | undefined>
  /** Whether to pin those that have none. */
  addPins: boolean
}

export interface Traced {
  /** The same under today's keys. */
  pins: Map<string, string | undefined>
  warnings: string[]
}

/** A second or two of reading. */
const SEARCH: Allowance = { samples: 250_000, bytes: 256 * 2 ** 20 }
const UNLIMITED: Allowance = { samples: Infinity, bytes: Infinity }

/**
 * A pin is a sample's digest. A row's goes on to say which of its file's identical rows it is, as in `9f2c…:1/2`,
 * where the file is small enough to count them. Otherwise a deleted duplicate would pass its exclusion to the copy
 * that was kept.
 */
async function pinOf(key: string, finder: Finder, allowance: Allowance): Promise<string | undefined> {
  // A module's unnamed samples may differ each time that they are read.
  const digest = key.startsWith('#') ? undefined : await finder.digest(key)
  const copies = digest && fileOfRow(key) ? await finder.alike(key, digest, allowance) : undefined
  return copies ? `${digest}:${copies.indexOf(key) + 1}/${copies.length}` : digest
}

function lost(
  key: string,
  problem: string,
  fix = 'and exclude the sample again if it is still there',
): BatchscopeError {
  return new BatchscopeError(
    'CONFIG_INVALID',
    `Cannot tell which sample the exclusion "${key}" means: ${problem}.\nRemove it from "dataset.exclude", ${fix}.`,
    { path: 'dataset.exclude', key },
  )
}

async function followRow(key: string, pin: string, finder: Finder): Promise<string> {
  const [digest, copy, copies] = pin.split(/[:/]/)
  if ((copies ?? '1') === '1' && (await finder.digest(key)) === digest) return key
  if (copies === undefined) throw lost(key, 'its row has moved or changed since it was excluded')
  const alike = (await finder.alike(key, digest, { ...UNLIMITED }))!
  const moved = alike.length === Number(copies) ? alike[Number(copy) - 1] : undefined
  if (moved !== undefined) return moved
  if (alike.length === 0) throw lost(key, 'its row has changed or is gone')
  throw lost(key, `the file had ${plural(Number(copies), 'row')} like it, and now has ${listOf(alike)}`)
}

/** A file that is gone is harmless only if its content has not come back under another name. */
async function checkFile(
  key: string,
  pin: string,
  finder: Finder,
  { pins }: TraceRequest,
  allowance: Allowance,
): Promise<void> {
  const digest = await finder.digest(key)
  if (digest === pin) return
  if (digest !== undefined) throw lost(key, 'its content has changed since it was excluded')
  const loaded = (await finder.alike(key, pin, allowance))?.filter((other) => !pins.has(other))
  if (!loaded) throw lost(key, 'it was deleted or renamed')
  if (loaded.length > 0) throw lost(key, `it is gone, and its content is now that of ${listOf(loaded)}`)
}

function spelling(key: string): string {
  return path.posix
    .normalize(`/${key.replaceAll('\\', '/')}`)
    .normalize('NFC')
    .toLowerCase()
}

/** Refuses a key that is a loaded sample's, but for its spelling or the folder that it starts from. */
function checkNearMisses(unmatched: string[], finder: Finder, pins: Traced['pins']): void {
  const byName = new Map<string, string[]>()
  for (const key of unmatched) {
    const name = path.posix.basename(spelling(key))
    byName.set(name, [...(byName.get(name) ?? []), key])
  }
  for (const own of finder.keys()) {
    const spelt = spelling(own)
    const near = byName
      .get(path.posix.basename(spelt))
      ?.find((key) => spelt.endsWith(spelling(key)) || spelling(key).endsWith(spelt))
    if (near !== undefined && !pins.has(own)) throw lost(near, 'no sample has that key', `or change it to "${own}"`)
  }
}

/** Finds each excluded sample as the dataset now is. */
export default async function trace(request: TraceRequest): Promise<Traced> {
  const finder = await Finder.open(request.splits, new Set(request.pins.keys()))
  const allowance = { ...SEARCH }
  const pins: Traced['pins'] = new Map()
  const unmatched: string[] = []
  try {
    for (const [key, pin] of request.pins) {
      if (pin !== undefined && fileOfRow(key)) {
        pins.set(await followRow(key, pin, finder), pin)
        continue
      }
      if (pin !== undefined) await checkFile(key, pin, finder, request, allowance)
      if (!finder.has(key)) unmatched.push(key)
      if (!pins.has(key)) pins.set(key, pin ?? (request.addPins ? await pinOf(key, finder, allowance) : undefined))
    }
    if (unmatched.length === 0) return { pins, warnings: [] }
    checkNearMisses(unmatched, finder, pins)
  } finally {
    finder.close()
  }
  const count = plural(unmatched.length, 'exclusion matches', 'exclusions match')
  const hint = "A key is the sample's path from the dataset's root, or file#row."
  return { pins, warnings: [`${count} no sample: ${listOf(unmatched)}. ${hint}`] }
}
