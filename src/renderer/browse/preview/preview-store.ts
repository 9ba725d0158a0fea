import { serialiseError } from '../../../../engine/errors/errors.js'
import type { Overlay } from '../../../../engine/inspect/objects/overlay-types.js'
import type { Preview } from '../../../../engine/inspect/preview/preview-types.js'
import { MOST_PREVIEWS } from '../../../../engine/service/calls/browse.js'
import { call } from '../../ipc.js'
import { useRemote } from '../../store/remote.js'
import { useWorkspace } from '../../store/workspace.js'

/** What previews share when they can be fetched in one call. */
export interface PreviewGroup {
  /** Differs when the dataset or its decode settings do. */
  version: string
  split: string
  selection?: number
  fields: string[]
  side: number
}

export interface LoadedSample {
  /** Absent when the request as a whole failed. */
  identity?: { index: number; key: string }
  values: ReadonlyMap<string, Preview>
}

interface Entry {
  id: string
  groupId: string
  group: PreviewGroup
  position: number
  listeners: Set<() => void>
  sample?: LoadedSample
}

const CACHE_BYTES = 32 * 2 ** 20
const MOST_LOCAL_CALLS = Math.max(2, Math.min(4, navigator.hardwareConcurrency))
/** Enough that a screen takes one round trip, and the other machine's threads never wait for the next call. */
const MOST_REMOTE_CALLS = 8

/** What is on screen. */
const wanted = new Map<string, Entry>()
/** The part of that which has not been asked for. An entry that leaves the screen first is never asked for. */
const waiting = new Set<Entry>()
/** The least recently wanted come first. */
const cache = new Map<string, LoadedSample>()
let cachedBytes = 0
let calls = 0
let pumpQueued = false

// Nothing asks again for the previews of a dataset that has closed.
useWorkspace.subscribe(({ status }) => {
  if (status.phase === 'ready') return
  cache.clear()
  cachedBytes = 0
})

function overlayBytes({ objects = [], regions = [] }: Partial<Overlay> = {}): number {
  return [...objects, ...regions].reduce((bytes, { mask = '' }) => bytes + 256 + mask.length, 0)
}

function bytesOf({ values }: LoadedSample): number {
  let bytes = 1024
  for (const value of values.values()) {
    if (value.kind === 'image') bytes += value.raster.pixels.length + overlayBytes(value.overlay)
    else if (value.kind === 'audio') bytes += value.envelope.byteLength
    else if (value.kind === 'tensor') bytes += value.heat.values.byteLength + 32 * value.corner.flat().length
    else if ('text' in value) bytes += 2 * value.text.length
    bytes += 256
  }
  return bytes
}

function remember(id: string, sample: LoadedSample): void {
  const known = cache.get(id)
  cache.delete(id)
  cache.set(id, sample)
  cachedBytes += bytesOf(sample) - (known ? bytesOf(known) : 0)
  for (const [oldId, old] of cache) {
    if (cachedBytes <= CACHE_BYTES) break
    cache.delete(oldId)
    cachedBytes -= bytesOf(old)
  }
}

function deliver(id: string, sample: LoadedSample): void {
  const entry = wanted.get(id)
  if (!entry) return
  entry.sample = sample
  waiting.delete(entry)
  for (const listener of entry.listeners) listener()
}

async function fetchPreviews(entries: Entry[]): Promise<void> {
  const { version, ...group } = entries[0].group
  try {
    const samples = await call('browse.previews', { ...group, positions: entries.map(({ position }) => position) })
    samples.forEach(({ values, ...identity }, at) => {
      const sample = { identity, values: new Map(values.map((value, field) => [group.fields[field], value])) }
      remember(entries[at].id, sample)
      deliver(entries[at].id, sample)
    })
    for (const entry of entries.slice(samples.length)) if (wanted.get(entry.id) === entry) waiting.add(entry)
  } catch (thrown) {
    const error = serialiseError(thrown)
    // The dataset or the selection has been replaced, and so will these entries be.
    if (error.code === 'ABORTED' || error.code === 'CLOSED') return
    const failed = { values: new Map(group.fields.map((field) => [field, { kind: 'error', error } as const])) }
    for (const { id } of entries) deliver(id, failed)
  }
}

function pump(): void {
  pumpQueued = false
  const mostCalls = useRemote.getState().link ? MOST_REMOTE_CALLS : MOST_LOCAL_CALLS
  while (calls < mostCalls && waiting.size > 0) {
    const all = [...waiting]
    // The largest goes first: it is the one sample that the user is looking at closely.
    const { groupId } = all.reduce((best, entry) => (entry.group.side > best.group.side ? entry : best))
    const alike = all.filter((entry) => entry.groupId === groupId).sort((a, b) => a.position - b.position)
    const entries = alike.slice(0, Math.min(MOST_PREVIEWS, Math.ceil(alike.length / (mostCalls - calls))))
    for (const entry of entries) waiting.delete(entry)
    calls++
    void fetchPreviews(entries).finally(() => {
      calls--
      pump()
    })
  }
}

export function peekPreview(groupId: string, position: number): LoadedSample | undefined {
  const id = `${position}${groupId}`
  return wanted.get(id)?.sample ?? cache.get(id)
}

/** Loads a preview for as long as it is wanted. `groupId` is a `PreviewGroup` as JSON. Returns the undo. */
export function wantPreview(groupId: string, position: number, listener: () => void): () => void {
  const id = `${position}${groupId}`
  const entry = wanted.get(id) ?? {
    id,
    groupId,
    group: JSON.parse(groupId) as PreviewGroup,
    position,
    listeners: new Set(),
    sample: cache.get(id),
  }
  if (!wanted.has(id)) {
    wanted.set(id, entry)
    if (entry.sample) remember(id, entry.sample)
    else waiting.add(entry)
    if (!pumpQueued) queueMicrotask(pump)
    pumpQueued = true
  }
  entry.listeners.add(listener)
  return () => {
    entry.listeners.delete(listener)
    if (entry.listeners.size > 0) return
    wanted.delete(id)
    waiting.delete(entry)
  }
}
