import type { BatchscopeError } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { isWithin } from '../../runtime/paths.js'
import type { Entry, Flaw } from '../backends/backend.js'
import { backendOf } from '../backends/registry.js'
import { misnamedError } from '../data-errors.js'
import { joinLocation } from '../location.js'
import { vanishedError } from '../storage.js'
import { sortByCodePoint } from './order.js'

/** Folders that all link to one another have factorially many paths, though none of them loops. */
const MAX_VISITS_THROUGH_NESTED_LINKS = 16
const NAMES_JOINED = 4096
/** The top of a drive has `lost+found`, which only root may read, and Windows' own folders. */
const SYSTEM_FOLDERS = ['lost+found', 'System Volume Information', '$RECYCLE.BIN']

export interface Walked {
  /** By folder, then by name, each in code point order: the order of Python's `sorted(os.walk(…))`. */
  keys: string[]
  folders: string[]
  /** What is not among `keys` since it cannot be read. Whether that matters depends on the format. */
  flawed: Map<string, Flaw>
  warnings: string[]
}

export interface WalkOptions {
  /** Whether to look inside a folder. */
  enters?: (key: string) => boolean
  onFiles?: (count: number) => void
}

export const HIDDEN_NOUNS = ['hidden file or folder', 'hidden files and folders'] as const

function isHiddenFolder(name: string): boolean {
  return name.startsWith('.') || name === '__MACOSX'
}

/** macOS writes a `._NAME` of attributes beside each file that it copies to another file system. */
function isHiddenFile(name: string): boolean {
  return name.startsWith('._')
}

export function isHiddenPath(key: string): boolean {
  const folders = key.split('/')
  return isHiddenFile(folders.pop()!) || folders.some(isHiddenFolder)
}

/** The warning about `keys`, or none when there are none. */
export function leftOut(keys: readonly string[], noun: string, nouns: string): string[] {
  return keys.length > 0 ? [`Left out ${plural(keys.length, noun, nouns)}: ${listOf(keys, 3)}.`] : []
}

/** Lists everything under `root`, following links. It asks for no file's size, which would cost most of the time. */
export async function walk(root: string, { enters, onFiles }: WalkOptions = {}): Promise<Walked> {
  const backend = backendOf(root)
  const namesByFolder = new Map<string, string[]>()
  const visits = new Map<string, number>()
  const flawed = new Map<string, Flaw>()
  const [hidden, looping]: string[][] = [[], []]
  let count = 0

  async function visitLink(key: string, target: string, ancestors: string[], links: number): Promise<void> {
    if (links > 0) visits.set(target, (visits.get(target) ?? 0) + 1)
    const tangled = links > 0 && visits.get(target)! > MAX_VISITS_THROUGH_NESTED_LINKS
    const loops = ancestors.some((ancestor) => isWithin(target, ancestor))
    if (tangled || loops) looping.push(key)
    else await visit(key, [...ancestors, target], links + 1)
  }

  async function entriesOf(folder: string): Promise<Entry[] | undefined> {
    const location = joinLocation(root, folder)
    try {
      const entries = await backend.list(location)
      if (entries) return entries
    } catch (error) {
      if (SYSTEM_FOLDERS.includes(folder) && (error as BatchscopeError).code === 'IO_FAILED') return undefined
      throw error
    }
    throw vanishedError(location, root)
  }

  async function visit(folder: string, ancestors: string[], links: number): Promise<void> {
    const names: string[] = []
    namesByFolder.set(folder, names)
    const entries = await entriesOf(folder)
    if (!entries) return void hidden.push(folder)
    const prefix = folder && `${folder}/`
    const inner = new Map<string, Entry>()
    for (const entry of entries) {
      const { name, kind, flaw } = entry
      if (kind === 'folder') inner.set(name, entry)
      else if (isHiddenFile(name)) hidden.push(prefix + name)
      else if (flaw === 'looping') looping.push(prefix + name)
      else if (flaw) flawed.set(prefix + name, flaw)
      else if (kind === 'file') names.push(name)
    }
    onFiles?.((count += names.length))
    const subfolders = sortByCodePoint([...inner.keys()])
    backend.foresee?.(
      'list',
      subfolders
        .filter((name) => !isHiddenFolder(name) && enters?.(prefix + name) !== false)
        .map((name) => joinLocation(root, prefix + name)),
    )
    for (const name of subfolders) {
      const key = prefix + name
      const { target, flaw } = inner.get(name)!
      if (enters?.(key) === false) continue
      if (isHiddenFolder(name)) hidden.push(key)
      else if (flaw) throw misnamedError(root, [key])
      else if (target) await visitLink(key, target, ancestors, links)
      else await visit(key, [...ancestors, joinLocation(ancestors.at(-1)!, name)], links)
    }
  }

  const top = await backend.stat(root)
  await visit('', [top?.kind === 'folder' ? top.real : root], 0)
  const folders = sortByCodePoint([...namesByFolder.keys()])
  const keys: string[] = []
  for (const folder of folders) {
    const [names, prefix] = [sortByCodePoint(namesByFolder.get(folder)!), folder && `${folder}/`]
    // Keys that were joined one by one would each be copied again at their first use.
    for (let at = 0; at < names.length; at += NAMES_JOINED)
      keys.push(...(prefix + names.slice(at, at + NAMES_JOINED).join(`\0${prefix}`)).split('\0'))
  }
  const warnings = [
    ...leftOut(sortByCodePoint(hidden), ...HIDDEN_NOUNS),
    ...leftOut(sortByCodePoint(looping), 'link that loops', 'links that loop'),
  ]
  return { keys, folders: folders.slice(1), flawed, warnings }
}
