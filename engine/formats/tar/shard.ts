import { createHash } from 'node:crypto'
import type { Field } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { mediaOf } from '../fields.js'
import type { IndexContext } from '../format.js'
import { appendTo } from '../splits.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { openBytes, withBytes } from '../../storage/storage.js'
import { unpacked } from '../../storage/cache/unpack.js'
import { packStrings } from '../string-table.js'
import { readsAtOnce } from '../../storage/ahead.js'
import { inOrder } from '../../runtime/in-order.js'
import { splitMemberName, type Shard } from './member-table.js'
import { memberField, memberNpyHeader, memberText, WHOLE_NUMBER } from './member-values.js'
import { listMembers, type Member } from './members.js'
import { skimming } from './skim.js'
import { windowed } from './windowed.js'

export interface ShardField {
  field: Field
  /** The samples that have it. */
  count: number
  /** For labels: the different texts of its members, where the first is not a number. */
  texts?: string[]
}

export interface IndexedShard extends Shard {
  fields: ShardField[]
  folders: string[]
  /** Whether an image or audio file shares its key with a file of another kind, as only WebDataset's do. */
  paired: boolean
  /** Of the members' names and sizes, and of the content of the first and last. */
  digest: string
  warnings: string[]
  /** Those that apply only when it is read as WebDataset. */
  sampleWarnings: string[]
  /** The keys of samples of which only some members come again, as `tar --append` leaves a correction. */
  partlyRepeated: string[]
}

/** WebDataset's own metadata, such as `__index__/…`. */
const RESERVED = /^__[^/]*__($|\/)/

/** Groups members by key, in the order of each sample's first. A key that repeats a field starts a new sample. */
function groupSamples(
  members: Member[],
  key: string,
): { samples: Map<string, Member>[]; keyless: Member[] } & Pick<IndexedShard, 'sampleWarnings' | 'partlyRepeated'> {
  const samples: Map<string, Member>[] = []
  const byKey = new Map<string, Map<string, Member>[]>()
  const keyless: Member[] = []
  const [scattered, repeated] = [new Set<string>(), new Set<string>()]
  let previous: string | undefined
  for (const member of members) {
    const parts = RESERVED.test(member.name) ? undefined : splitMemberName(member.name)
    if (!parts) {
      keyless.push(member)
      continue
    }
    let sample = byKey.get(parts.key)?.at(-1)
    if (sample?.has(parts.field)) repeated.add(parts.key)
    else if (sample && previous !== parts.key) scattered.add(parts.key)
    if (!sample || sample.has(parts.field)) {
      samples.push((sample = new Map<string, Member>()))
      appendTo(byKey, parts.key, sample)
    }
    sample.set(parts.field, member)
    previous = parts.key
  }
  const about = (keys: Set<string>, problem: string, outcome: string): string[] =>
    keys.size > 0 ? [`${key} has ${plural(keys.size, 'sample')} ${problem}: ${listOf([...keys], 3)}. ${outcome}`] : []
  const sampleWarnings = [
    ...about(
      scattered,
      'whose files are not adjacent',
      'They are joined by key here, but WebDataset would split them: pack with tar --sort=name.',
    ),
    ...about(repeated, 'whose key and field are used twice', 'Each repeat starts a new sample.'),
  ]
  const partlyRepeated = [...repeated].filter((name) => new Set(byKey.get(name)!.map(({ size }) => size)).size > 1)
  return { samples, keyless, sampleWarnings, partlyRepeated }
}

/** One field that covers both. A dimension that differs becomes null. */
export function widen(a: Field, b: Field): Field {
  if (a.kind !== b.kind || a.dtype !== b.dtype || a.shape.length !== b.shape.length) return memberField(a.name)
  return { ...a, shape: a.shape.map((size, axis) => (size === b.shape[axis] ? size : null)) }
}

/** A damaged member fails when its sample is read, so that the rest of the shard stays usable. */
async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    rethrowUnlessSampleFault(error)
    if (error instanceof BatchscopeError && error.code !== 'IO_FAILED') return undefined
    throw error
  })
}

async function describeField(source: ByteSource, name: string, members: Member[]): Promise<ShardField> {
  const plain = { field: memberField(name), count: members.length }
  const width = readsAtOnce(source.name)
  if (plain.field.kind === 'label') {
    const texts = new Set<string>()
    const first = await unlessDamaged(memberText(source, members[0]))
    if (first && WHOLE_NUMBER.test(first.trim())) return plain
    for await (const read of inOrder(members, width, (member) => unlessDamaged(memberText(source, member)))) {
      const text = read?.trim()
      if (text && WHOLE_NUMBER.test(text)) return plain
      if (text) texts.add(text)
    }
    return { ...plain, texts: [...texts] }
  }
  let field: Field | undefined
  const arrays = plain.field.kind === 'any' ? members : []
  for await (const layout of inOrder(arrays, width, (member) => unlessDamaged(memberNpyHeader(source, member)))) {
    if (layout?.characters !== undefined) return plain
    const own: Field | undefined = layout && { name, kind: 'tensor', dtype: layout.dtype, shape: layout.shape }
    field = field && own ? widen(field, own) : (field ?? own)
  }
  return { ...plain, field: field ?? plain.field }
}

async function buildIndex(
  source: ByteSource,
  key: string,
  report: IndexContext['report'],
): Promise<Omit<IndexedShard, 'file'>> {
  const { files, folders, warnings } = await listMembers(source, key, report)
  const { samples, keyless, ...grouping } = groupSamples(files, key)
  const byField = new Map<string, Member[]>()
  const starts = new Uint32Array(samples.length + 1)
  const members: Member[] = []
  samples.forEach((sample, at) => {
    for (const [field, member] of sample) {
      appendTo(byField, field, member)
      members.push(member)
    }
    starts[at + 1] = members.length
  })
  for (const member of keyless) members.push(member)
  const fields: ShardField[] = []
  for (const [name, those] of byField) fields.push(await describeField(source, name, those))
  const paired = samples.some((sample) => new Set([...sample.values()].map(({ name }) => mediaOf(name))).size > 1)
  const names = packStrings(members.map(({ name }) => name))
  const offsets = Float64Array.from(members, ({ offset }) => offset)
  const sizes = Float64Array.from(members, ({ size }) => size)
  const hash = createHash('sha256').update(names.bytes).update(sizes)
  const startOf = async ({ offset, size }: Member): Promise<Uint8Array> => source.read(offset, Math.min(size, 4096))
  for await (const start of inOrder([...members.slice(0, 8), ...members.slice(-8)], readsAtOnce(source.name), startOf))
    hash.update(start)
  return {
    names,
    offsets,
    sizes,
    starts,
    fields,
    folders,
    paired,
    digest: hash.digest('hex'),
    warnings,
    ...grouping,
  }
}

export async function indexShard(packed: DataFile, { report, skims }: IndexContext): Promise<IndexedShard> {
  const file = await unpacked(packed, report)
  const identity = { kind: 'tar-2', files: [packed], options: packed.key }
  const build = (source: ByteSource): ReturnType<typeof buildIndex> =>
    buildIndex(
      skims && !file.content ? skimming(openBytes({ ...file, sparse: true }), windowed(source)) : windowed(source),
      file.key,
      report,
    )
  return { ...(await cachedIndex(identity, () => withBytes(file, build))), file }
}
