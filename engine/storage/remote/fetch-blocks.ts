import { setTimeout as delay } from 'node:timers/promises'
import { BLOCK_BYTES, claimBlock, readBlock, renewBlock, roomAhead } from '../cache/block-store.js'
import { uninitialisedBytes } from '../../runtime/memory.js'
import { blockAt, blockCount, blockName, BY_CONTENT, type Host, type RemoteFile } from './blocks.js'
import { inTurn } from './traffic.js'

/** Neighbouring blocks make one request of up to 4 MiB. Larger ones gain little, and leave connections idle. */
const RUN_BLOCKS = 16
const MOST_AHEAD_BLOCKS = 64
/** A skip this short still counts as reading forwards. */
const NEAR_BLOCKS = 8
const STREAMS_KEPT = 256
const CLAIM_POLL_MS = 10

const arriving = new Map<string, { host: Host; arrival: Promise<void> }>()
/** The last download of each file whose server may send all of it for any range. */
const queues = new Map<string, Promise<unknown>>()
/** The files that are being read from start to end: where that began, has got to, and has been fetched to. */
const streams = new Map<string, { first: number; last: number; fetchedTo: number }>()

let downloads: typeof import('./download.js') | undefined

/** A worker that finds all in the cache never loads the HTTP client. */
async function download(file: RemoteFile, start: number, end: number, into?: Uint8Array): Promise<void> {
  await (downloads ??= await import('./download.js')).download(file, start, end, into)
}

/** Another rank may have fetched the blocks while these waited their turn, or be fetching them now. */
async function fetchRun(file: RemoteFile, run: number[], anew: boolean): Promise<void> {
  let release: (() => void) | undefined
  // Each rank has photos of its own.
  while (!anew && blockCount(file) > 1) {
    run = run.filter((block) => !renewBlock(blockName(file, block)))
    if (run.length === 0) return
    if (roomAhead() === 0 || (release = claimBlock(blockName(file, run[0])))) break
    await delay(CLAIM_POLL_MS)
  }
  try {
    await download(file, run[0] * BLOCK_BYTES, Math.min(file.size, (run.at(-1)! + 1) * BLOCK_BYTES))
  } finally {
    release?.()
  }
}

function scheduleRun(file: RemoteFile, run: number[], anew: boolean): Promise<void> {
  const { host, location } = file
  const start = (): Promise<void> => inTurn(() => fetchRun(file, run, anew && host.honoursRanges !== false))
  if (host.honoursRanges || blockCount(file) === 1) return start()
  const before = queues.get(location) ?? Promise.resolve()
  const result = before.then(start)
  const turn = before.then(() => (host.honoursRanges ? undefined : result)).catch(() => undefined)
  queues.set(location, turn)
  void turn.then(() => queues.get(location) === turn && queues.delete(location))
  return result
}

/** Starts on those of the blocks, in rising order, that are not on their way. `anew` does not look in the cache. */
export function fetchBlocks(file: RemoteFile, blocks: number[], anew = false): Promise<void>[] {
  const longest = Math.min(RUN_BLOCKS, roomAhead() > 0 ? Math.ceil(roomAhead() / BLOCK_BYTES) : Infinity)
  const runs: number[][] = []
  for (const block of blocks.filter((each) => !arriving.has(blockName(file, each)))) {
    const run = runs.at(-1)
    if (run?.at(-1) === block - 1 && run.length < longest) run.push(block)
    else runs.push([block])
  }
  for (const run of runs) {
    const arrival = scheduleRun(file, run, anew)
    for (const block of run) arriving.set(blockName(file, block), { host: file.host, arrival })
    // Nobody may wait for a block that was fetched ahead. If it fails, whoever needs it later asks again.
    const forget = (): void => run.forEach((block) => arriving.delete(blockName(file, block)))
    arrival.then(forget, forget)
  }
  return blocks.map((block) => arriving.get(blockName(file, block))!.arrival)
}

/** For a thread that is about to be ended, whose claims would hold up the next. Another opening's server may be down. */
export async function finishFetching(own: Host): Promise<void> {
  await Promise.allSettled([...arriving.values()].filter(({ host }) => host === own).map(({ arrival }) => arrival))
}

/** Keeps ahead of a reader that goes forwards through what is not cached, by twice as much as it has read. */
function followStream(file: RemoteFile, first: number, last: number, missed: boolean): void {
  const stream = streams.get(file.location)
  if (!stream || first < stream.last - 1 || first > stream.last + NEAR_BLOCKS) {
    if (streams.size >= STREAMS_KEPT) streams.clear()
    if (missed) streams.set(file.location, { first, last, fetchedTo: last + 1 })
    return
  }
  if (last <= stream.last) return
  stream.last = last
  const ahead = Math.min(2 * (last - stream.first), MOST_AHEAD_BLOCKS, Math.max(2, blockAt(roomAhead() / 4)))
  if (stream.fetchedTo - last > (3 * ahead) / 4) return
  const blocks: number[] = []
  const end = Math.min(blockCount(file), last + 1 + ahead)
  for (let block = Math.max(stream.fetchedTo, last + 1); block < end; block++) blocks.push(block)
  stream.fetchedTo = end
  void fetchBlocks(file, blocks)
}

/** Copies a block's part of the range at `offset`, from `whole` or else the cache. False if that lacks it. */
function copyBlock(file: RemoteFile, block: number, offset: number, into: Uint8Array, whole?: Uint8Array): boolean {
  const start = Math.max(offset, block * BLOCK_BYTES)
  const within = start % BLOCK_BYTES
  const length = Math.min(offset + into.length, (block + 1) * BLOCK_BYTES) - start
  const part = whole?.subarray(within, within + length) ?? readBlock(blockName(file, block), within, length)
  if (part?.length === length) into.set(part, start - offset)
  return part?.length === length
}

async function readMissing(file: RemoteFile, missing: number[], offset: number, into: Uint8Array): Promise<void> {
  const outcomes = await Promise.allSettled(
    fetchBlocks(file, missing).map(async (arrival, at) => {
      const block = missing[at]
      await arrival
      if (copyBlock(file, block, offset, into)) return
      // What was in the cache is damaged, or gone again.
      const whole = uninitialisedBytes(Math.min(BLOCK_BYTES, file.size - block * BLOCK_BYTES))
      await inTurn(() => download(file, block * BLOCK_BYTES, block * BLOCK_BYTES + whole.length, whole))
      copyBlock(file, block, offset, into, whole)
    }),
  )
  // Only now, since the caller may use `into` again.
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
}

/**
 * Fills `into` from the cache, and the cache from the server. A `sparse` read fetches no more than itself. Undefined
 * means that it is filled already, as nearly all of a worker's reads are.
 */
export function readRange(
  file: RemoteFile,
  offset: number,
  into: Uint8Array,
  sparse = false,
): Promise<void> | undefined {
  if (into.length === 0) return undefined
  const first = blockAt(offset)
  const last = blockAt(offset + into.length - 1)
  const missing: number[] = []
  for (let block = first; block <= last; block++) if (!copyBlock(file, block, offset, into)) missing.push(block)
  if (sparse && missing.length > 0 && file.host.honoursRanges && !file.revision.startsWith(BY_CONTENT))
    return inTurn(() => download(file, offset, offset + into.length, into))
  const reading = missing.length > 0 ? readMissing(file, missing, offset, into) : undefined
  if (blockCount(file) > 1) followStream(file, first, last, missing.length > 0)
  return reading
}
