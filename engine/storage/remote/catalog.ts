import { crc32 } from 'node:zlib'
import type { Catalog } from '../../dataset/remote.js'
import { asBuffer, sharedArray, sharedBytes } from '../../runtime/memory.js'
import type { Item } from './service.js'

/* A line is a key and its item's fields, each ended by a NUL, which no name holds. */

function lineOf(key: string, item: Item): string {
  if (item.kind === 'folder') return `${key}\0`
  const { size = '', revision = '', pin = '' } = item.version ?? {}
  return `${key}\0${size}\0${revision}\0${pin}`
}

export function packItems(items: Map<string, Item>): NonNullable<Catalog['packed']> {
  const texts = Array.from(items, ([key, item]) => lineOf(key, item))
  const lines = sharedBytes(texts.reduce((sum, line) => sum + Buffer.byteLength(line), 0))
  const starts = sharedArray(Float64Array, texts.length + 1)
  const slots = sharedArray(Uint32Array, 2 * texts.length + 1)
  const buffer = asBuffer(lines)
  Array.from(items.keys()).forEach((key, at) => {
    starts[at + 1] = starts[at] + buffer.write(texts[at], starts[at])
    let slot = crc32(key) % slots.length
    while (slots[slot] > 0) slot = (slot + 1) % slots.length
    slots[slot] = at + 1
  })
  return { lines, starts, slots }
}

export function findItem({ lines, starts, slots }: NonNullable<Catalog['packed']>, key: string): Item | undefined {
  for (let slot = crc32(key) % slots.length; slots[slot] > 0; slot = (slot + 1) % slots.length) {
    const fields = asBuffer(lines)
      .toString('utf8', starts[slots[slot] - 1], starts[slots[slot]])
      .split('\0')
    if (fields[0] !== key) continue
    if (fields.length === 2) return { kind: 'folder' }
    const version = { size: Number(fields[1]), revision: fields[2], pin: fields[3] || undefined }
    return { kind: 'file', version: fields[2] ? version : undefined }
  }
  return undefined
}
