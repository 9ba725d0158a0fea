import path from 'node:path'
import type { Extent } from '../../dataset/remote.js'
import { formatCount } from '../../errors/wording.js'
import { uninitialisedBytes } from '../../runtime/memory.js'
import { checkWholeSize, type Backend, type Entry, type Range, type Read, type Stat } from '../backends/backend.js'
import type { ByteSource } from '../byte-source.js'
import { changedError, truncatedError } from '../data-errors.js'
import type { FileStamp } from '../file-ref.js'
import { joinLocation } from '../location.js'
import { listZip } from './directory.js'
import { memberBytes, memberChunks, memberStart, type ZipMember } from './member.js'

/** A deflated member up to this size is unpacked whole for a ranged read, and the last few are kept. */
const SMALL_BYTES = 2 ** 18
const SMALL_KEPT = 64
const USUAL_HEADER_BYTES = 1024

/** Where the reading of a large deflated member has got to. */
interface Cursor {
  member: ZipMember
  chunks: AsyncGenerator<Uint8Array>
  chunk: Uint8Array
  start: number
}

function sourceOf(outer: Backend, name: string, { size, modified, revision }: FileStamp): ByteSource {
  return {
    name,
    size,
    async read(offset, length, into) {
      if (offset + length > size) throw truncatedError(name, `it refers to byte ${formatCount(offset + length)}`)
      const read = await outer.read(name, { offset, into: into ?? uninitialisedBytes(length), revision })
      if (read?.size === size && read.modified === modified && read.bytes.length === length) return read.bytes
      throw changedError(name, read ? 'changed' : 'was moved or deleted')
    },
    close: () => outer.release?.(name),
  }
}

/** One version of a zip file, as files and folders. Nothing is ever extracted, so a name cannot lead outside. */
export class Archive {
  private readonly members = new Map<string, ZipMember>()
  private readonly folders = new Map<string, Entry[]>([['', []]])
  private readonly small = new Map<ZipMember, Uint8Array>()
  private cursor?: Cursor

  private constructor(
    private readonly source: ByteSource,
    private readonly stamp: FileStamp,
  ) {}

  static async open(outer: Backend, location: string, stamp: FileStamp): Promise<Archive> {
    const archive = new Archive(sourceOf(outer, location, stamp), stamp)
    for (const member of await listZip(archive.source).finally(() => archive.source.close())) {
      const key = /(^|\/)\.{0,2}\//.test(member.name) ? path.posix.join('/', member.name).slice(1) : member.name
      if (key === '' || key.endsWith('/')) archive.add(key.slice(0, -1), 'folder')
      else archive.add(key, 'file', member)
    }
    return archive
  }

  /** A name that comes twice is its last version, as it would be when unpacked. */
  private add(key: string, kind: Entry['kind'], member?: ZipMember): void {
    const isNew = !this.members.has(key) && !this.folders.has(key)
    if (member) this.members.set(key, member)
    else if (!this.folders.has(key)) this.folders.set(key, [])
    if (!isNew) return
    const slash = key.lastIndexOf('/')
    const folder = key.slice(0, Math.max(0, slash))
    if (!this.folders.has(folder)) this.add(folder, 'folder')
    this.folders.get(folder)!.push({ name: key.slice(slash + 1), kind })
  }

  list(key: string): Entry[] | undefined {
    return this.folders.get(key)
  }

  stat(key: string): Stat | undefined {
    const member = this.members.get(key)
    if (!member)
      return this.folders.has(key) ? { kind: 'folder', real: joinLocation(this.source.name, key) } : undefined
    const { size, deflated } = member
    return { ...this.stamp, kind: 'file', size, sequential: deflated && size > SMALL_BYTES }
  }

  /** The part of the zip file that reading a member takes. Only the member's own header tells exactly. */
  place(key: string, range?: Extent['range']): Extent | undefined {
    const member = this.members.get(key)
    if (!member) return undefined
    const [offset, length] = range && !member.deflated ? range : [0, member.packedSize]
    return { path: this.source.name, range: [member.header + offset, length + USUAL_HEADER_BYTES] }
  }

  async read(key: string, range?: Range): Promise<Read | undefined> {
    const member = this.members.get(key)
    if (!member) return undefined
    if (!range) checkWholeSize(joinLocation(this.source.name, key), Math.max(member.size, member.packedSize))
    const bytes = await (range
      ? this.fill(member, range.offset, range.into.subarray(0, Math.max(0, member.size - range.offset)))
      : memberBytes(this.source, member).finally(() => this.source.close()))
    return { size: member.size, modified: this.stamp.modified, bytes }
  }

  private async fill(member: ZipMember, offset: number, into: Uint8Array): Promise<Uint8Array> {
    if (!member.deflated) return this.source.read((await memberStart(this.source, member)) + offset, into.length, into)
    if (member.size > SMALL_BYTES) return this.fillInOrder(member, offset, into)
    const bytes = this.small.get(member) ?? (await memberBytes(this.source, member))
    this.small.set(member, bytes)
    if (this.small.size > SMALL_KEPT) this.small.delete(this.small.keys().next().value!)
    into.set(bytes.subarray(offset, offset + into.length))
    return into
  }

  /** Deflate can only be read from its start, so a read that goes back begins again. */
  private async fillInOrder(member: ZipMember, offset: number, into: Uint8Array): Promise<Uint8Array> {
    const last = this.cursor
    this.cursor = undefined
    const goesOn = last?.member === member && last.start <= offset
    if (!goesOn) await last?.chunks.return(undefined)
    const cursor = goesOn
      ? last
      : { member, chunks: memberChunks(this.source, member), chunk: new Uint8Array(), start: 0 }
    for (let done = 0; done < into.length;) {
      const part = cursor.chunk.subarray(offset + done - cursor.start).subarray(0, into.length - done)
      into.set(part, done)
      done += part.length
      if (part.length > 0) continue
      cursor.start += cursor.chunk.length
      cursor.chunk = (await cursor.chunks.next()).value as Uint8Array
    }
    this.cursor = cursor
    return into
  }
}
