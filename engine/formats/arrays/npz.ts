import type { IndexContext, Indexer } from '../format.js'
import { isHiddenPath, leftOut } from '../../storage/listing/walk.js'
import type { DataFile } from '../../storage/file-ref.js'
import { cachedIndex } from '../../storage/cache/index-cache.js'
import { withBytes } from '../../storage/storage.js'
import { derivedFile } from '../../storage/cache/unpack.js'
import { indexArrays } from './index-arrays.js'
import { arraysForm } from './python.js'
import { named, type NamedArray } from './named-array.js'
import { readNpyHeader } from './npy-header.js'
import type { StoredArray } from './stored-array.js'
import { listZip } from '../../storage/zip/directory.js'
import { memberChunks, memberStart, type ZipMember } from '../../storage/zip/member.js'

/** An uncompressed array is read in place. Above this size, reading it all for its checksum would delay opening. */
const MAX_CHECKED_BYTES = 2 ** 30

function listChecked(file: DataFile, { report }: IndexContext): Promise<ZipMember[]> {
  return cachedIndex({ kind: 'npz-2', files: [file] }, () =>
    withBytes(file, async (source) => {
      const members = await listZip(source)
      for (const member of members.filter(({ deflated, size }) => !deflated && size <= MAX_CHECKED_BYTES)) {
        const chunks = memberChunks(source, member, report)
        while (!(await chunks.next()).done);
      }
      return members
    }),
  )
}

async function openMember(zip: DataFile, member: ZipMember, { report }: IndexContext): Promise<StoredArray> {
  const file = member.deflated
    ? await derivedFile(zip, member.name, (source) => memberChunks(source, member, report))
    : zip
  const start = member.deflated ? 0 : await withBytes(zip, (source) => memberStart(source, member))
  const name = `${member.name} in ${zip.path}`
  return { ...(await withBytes(file, (source) => readNpyHeader(source, name, start, start + member.size))), file }
}

export const index: Indexer = (context) =>
  indexArrays(context, async (file) => {
    const arrays: NamedArray[] = []
    const others: string[] = []
    for (const member of await listChecked(file, context)) {
      if (member.name.endsWith('/')) continue
      if (!member.name.endsWith('.npy') || isHiddenPath(member.name)) others.push(member.name)
      else arrays.push(await named(member.name.slice(0, -'.npy'.length), () => openMember(file, member, context)))
    }
    leftOut(others, 'member that is not an array', 'members that are not arrays').forEach(context.warn)
    return arrays
  })

export const python = arraysForm('arrays.read_npz')
