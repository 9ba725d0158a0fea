import type { DataFile } from '../../storage/file-ref.js'
import { stringAt, type StringTable } from '../string-table.js'
import type { Member } from './members.js'

/** What a reader needs of one tar file: its members, those of each WebDataset sample side by side. */
export interface Shard {
  file: DataFile
  names: StringTable
  offsets: Float64Array
  sizes: Float64Array
  /** Sample i has the members from `starts[i]` to `starts[i + 1]`. Members of no sample come last. */
  starts: Uint32Array
}

export function toShard({ file, names, offsets, sizes, starts }: Shard): Shard {
  return { file, names, offsets, sizes, starts }
}

export function memberAt({ names, offsets, sizes }: Shard, at: number): Member {
  return { name: stringAt(names, at), offset: offsets[at], size: sizes[at] }
}

/** A tar file's own name, with no folder or ending. */
export function archiveName(key: string): string {
  return key.replace(/^.*\/|\.(tar(\.\w+)?|tgz|tzst)$/gi, '')
}

/** A key ends at the first dot of the base name: `22.0/1.1.png` is key `22.0/1`, field `1.png`. */
export function splitMemberName(name: string): { key: string; field: string } | undefined {
  const base = name.lastIndexOf('/') + 1
  const dot = name.indexOf('.', base)
  if (dot <= base || dot === name.length - 1) return undefined
  return { key: name.slice(0, dot), field: name.slice(dot + 1).toLowerCase() }
}
