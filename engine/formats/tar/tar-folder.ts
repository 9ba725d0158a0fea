import path from 'node:path'
import { createHash } from 'node:crypto'
import type { DatasetDescription } from '../../dataset/description.js'
import { sharedArray } from '../../runtime/memory.js'
import { labelField, mediaField, mediaOf, type Media } from '../fields.js'
import { layOut } from '../folder/layout.js'
import { checkArchiveNotes } from '../folder/notes.js'
import { folderOf } from '../folder/tree.js'
import type { IndexContext, IndexedData, StatedPart } from '../format.js'
import { compareCodePoints } from '../../storage/listing/order.js'
import { leftOut } from '../../storage/listing/walk.js'
import { keptByExtension, noteNewlyRead } from '../skipped-kinds.js'
import { DEFAULT_SPLIT, splitNamed } from '../splits.js'
import { stringAt } from '../string-table.js'
import { archiveName, splitMemberName, toShard } from './member-table.js'
import type { IndexedShard } from './shard.js'
import { TAR_FOLDER_READER, type TarFolderState } from './tar-folder-reader.js'

/** More fields than this in one sample means that the dots are part of the files' names. */
const MAX_LIKELY_FIELDS = 16

interface MediaMember {
  name: string
  shard: number
  member: number
}

function mediaMembers(shards: IndexedShard[]): MediaMember[] {
  const found: MediaMember[] = []
  shards.forEach(({ names, sizes }, shard) => {
    for (let member = 0; member < sizes.length; member++) {
      const name = stringAt(names, member)
      if (mediaOf(name)) found.push({ name, shard, member })
    }
  })
  return found
}

/** Whether the members are loose photos or clips in folders, and not the fields of WebDataset samples. */
export function holdsFolders(shards: IndexedShard[]): boolean {
  if (shards.some(({ paired }) => paired)) return false
  const names = mediaMembers(shards).map(({ name }) => name)
  if (names.length <= shards.reduce((sum, { sizes }) => sum + sizes.length, 0) / 2) return false
  const parts = names.flatMap((name) => splitMemberName(name) ?? [])
  const keys = new Set(parts.map(({ key }) => key))
  const fields = new Set(parts.map(({ field }) => field))
  const severalFolders = new Set(names.map(folderOf)).size > 1
  if (fields.size === 1) return severalFolders && (keys.size === parts.length || !parts[0].field.includes('.'))
  // `cat/cat.1.jpg` and `cat/cat.2.jpg` are two photos, but `001.left.jpg` and `001.right.jpg` are one sample.
  const namedAfterFolders = [...keys].every((key) => path.posix.basename(key) === path.posix.basename(folderOf(key)))
  return namedAfterFolders || fields.size > MAX_LIKELY_FIELDS || parts.length <= (keys.size * fields.size) / 2
}

/** The folders that wrap everything, as `tar cf photos.tar photos` leaves one. */
function wrapperOf(names: string[], keepsSplits: boolean): string {
  let wrapper = ''
  for (;;) {
    const top = names.at(0)?.slice(wrapper.length).split('/')[0]
    const next = `${wrapper}${top}/`
    if (!top || (keepsSplits && splitNamed(top))) return wrapper
    if (!names.every((name) => name.startsWith(next) && name.includes('/', next.length))) return wrapper
    wrapper = next
  }
}

/** Reads the members as the same folders on disk would be read. */
export function describeTarFolders(
  groups: Map<string, IndexedShard[]>,
  { root, options, stated, warn }: IndexContext,
): Omit<IndexedData, 'files'> {
  const shards = [...groups.values()].flat()
  const isKept = keptByExtension(options)
  const all = mediaMembers(shards).filter(({ name }) => isKept(name))
  noteNewlyRead(
    all.map(({ name }) => name),
    options,
    warn,
  )
  const media: Media = all.filter(({ name }) => mediaOf(name) === 'audio').length > all.length / 2 ? 'audio' : 'image'
  const others = all.filter(({ name }) => mediaOf(name) !== media).map(({ name }) => name)
  leftOut(others, `file that is not ${media}`, `files that are not ${media}`).forEach(warn)
  const shardsNameSplits = groups.size > 1 || !groups.has(DEFAULT_SPLIT)
  // A name that a tar file repeats is its last version, as it would be when unpacked.
  const placed = new Map<string, MediaMember & { key: string; split?: string }>()
  const folders: string[] = []
  for (const [split, own] of groups) {
    const isOwn = shards.map((shard) => own.includes(shard))
    const members = all.filter(({ name, shard }) => isOwn[shard] && mediaOf(name) === media)
    const wrapper = wrapperOf(
      members.map(({ name }) => name),
      groups.size === 1,
    )
    const holdsSplits =
      groups.size === 1 && members.some(({ name }) => splitNamed(name.slice(wrapper.length).split('/')[0]))
    const ownSplit = shardsNameSplits && !holdsSplits ? split : undefined
    const keyOf = (name: string): string => (ownSplit ? `${split}/` : '') + name.slice(wrapper.length)
    const areClasses = options.labels === 'folders' && own.length > 1 && !members.some(({ name }) => name.includes('/'))
    for (const member of members) {
      const folder = areClasses ? `${archiveName(shards[member.shard].file.key)}/` : ''
      placed.set(`${member.shard}/${member.name}`, { ...member, key: keyOf(folder + member.name), split: ownSplit })
    }
    for (const folder of own.flatMap((shard) => shard.folders))
      if (folder.startsWith(wrapper)) folders.push(keyOf(folder))
  }
  const sorted = [...placed.values()].sort((a, b) => compareCodePoints(a.key, b.key))
  if (sorted.length === 0) return { splits: {} }
  const partOf = (split: string): StatedPart => {
    const keys = sorted.filter((member) => member.split === split).map(({ key }) => key)
    return { folder: split, keys, origin: 'folder' }
  }
  const { splits, classes } = layOut(
    sorted.map(({ key }) => key),
    folders,
    {
      root,
      options,
      warn,
      ...(stated &&
        sorted[0].split && { stated: new Map([...groups.keys()].map((split) => [split, [partOf(split)]])) }),
      choice: { how: 'set "dataset.format" to "tar-folder"', made: options.format !== undefined },
    },
  )
  const members = shards.flatMap(({ names, sizes }) => Array.from(sizes, (_, member) => stringAt(names, member)))
  checkArchiveNotes(
    sorted.map(({ name }) => name),
    members,
    classes.length > 0,
    { root, options },
  )
  const described = [...splits].map(([split, { positions, labels }]): [string, DatasetDescription] => {
    const state: TarFolderState = {
      media,
      shards: shards.map(toShard),
      shard: sharedArray(
        Uint32Array,
        positions.map((position) => sorted[position].shard),
      ),
      member: sharedArray(
        Uint32Array,
        positions.map((position) => sorted[position].member),
      ),
      labels: labels && sharedArray(Int32Array, labels),
    }
    const hash = createHash('sha256').update(shards.map(({ digest }) => digest).join())
    const fingerprint = hash
      .update(state.member)
      .update(state.labels ?? '')
      .digest('hex')
      .slice(0, 16)
    const fields = [mediaField(media, media), ...(labels ? [labelField('label', classes)] : [])]
    return [split, { reader: TAR_FOLDER_READER, state, length: positions.length, fields, fingerprint }]
  })
  return { splits: Object.fromEntries(described), classes }
}
