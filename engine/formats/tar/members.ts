import path from 'node:path'
import type { Progress } from '../../runtime/task.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { HIDDEN_NOUNS, isHiddenPath, leftOut } from '../../storage/listing/walk.js'
import { tarEntries, type TarEntry } from './headers.js'

const MAX_LINK_HOPS = 16

export type Member = Pick<TarEntry, 'name' | 'offset' | 'size'>

export interface Members {
  files: Member[]
  folders: string[]
  warnings: string[]
}

function plainName(name: string): string {
  return path.posix.normalize(name).replace(/^\/|\/$/g, '')
}

/** The entry that holds a link's content. GNU tar stores each further name of one file as a hard link. */
function follow(entry: TarEntry, byName: Map<string, TarEntry>): TarEntry | undefined {
  let current: TarEntry | undefined = entry
  for (let hops = 0; hops < MAX_LINK_HOPS && current?.type.endsWith('Link'); hops++) {
    const base: string = current.type === 'symbolicLink' ? path.posix.dirname(current.name) : ''
    current =
      current.linkTarget.startsWith('/') && base
        ? undefined
        : byName.get(plainName(path.posix.join(base, current.linkTarget)))
  }
  return current?.type === 'file' ? current : undefined
}

/** A tar file's visible files, in their order there. Nothing is ever extracted, so a name cannot lead outside. */
export async function listMembers(
  source: ByteSource,
  key: string,
  report: (update: Progress) => void,
): Promise<Members> {
  const problems = new Set<string>()
  const entries: TarEntry[] = []
  const label = `Indexing ${key}`
  for await (const entry of tarEntries(source, (problem) => problems.add(`${key} ${problem}.`))) {
    entries.push({ ...entry, name: plainName(entry.name) })
    report({ label, done: entry.offset, total: source.size })
  }
  const byName = new Map(
    entries.some(({ type }) => type.endsWith('Link')) ? entries.map((entry) => [entry.name, entry]) : [],
  )
  const files: Member[] = []
  const [folders, hidden, special]: string[][] = [[], [], []]
  for (const entry of entries) {
    const { name, type } = entry
    const content = follow(entry, byName)
    if (type === 'folder') {
      if (name !== '.' && !isHiddenPath(`${name}/`)) folders.push(name)
    } else if (isHiddenPath(name)) hidden.push(name)
    else if (content) files.push({ name, offset: content.offset, size: content.size })
    else special.push(name)
  }
  const omissions = [
    ...leftOut(hidden, ...HIDDEN_NOUNS),
    ...leftOut(special, 'member that is no file, nor a link to one', 'members that are no files, nor links to any'),
  ]
  return { files, folders, warnings: [...problems, ...omissions.map((omission) => `${key}: ${omission}`)] }
}
