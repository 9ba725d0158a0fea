import { readdirSync, realpathSync, type Dirent } from 'node:fs'
import path from 'node:path'
import { toBatchscopeError } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { decodeName, encodeName } from '../file-names.js'
import { statLocal } from '../local.js'
import { sortByCodePoint } from './order.js'

/** Folders that all link to one another have factorially many paths, though none of them loops. */
const MAX_VISITS_THROUGH_NESTED_LINKS = 16

export interface Walked {
  /** By folder, then by name, each in code point order: the order of Python's `sorted(os.walk(…))`. */
  keys: string[]
  folders: string[]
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

function readEntries(folder: string): Dirent[] {
  const entries = readdirSync(encodeName(folder), { withFileTypes: true })
  if (!entries.some(({ name }) => name.includes('\ufffd'))) return entries
  return readdirSync(encodeName(folder), { withFileTypes: true, encoding: 'buffer' }).map((entry) =>
    Object.assign(entry, { name: decodeName(entry.name) }),
  )
}

function realPath(folder: string): string {
  return path.join(decodeName(realpathSync.native(encodeName(folder), 'buffer')), path.sep)
}

/** Lists everything under `root`, following links. It asks for no file's size, which would cost most of the time. */
export function walk(root: string, { enters, onFiles }: WalkOptions = {}): Walked {
  const namesByFolder = new Map<string, string[]>()
  const visits = new Map<string, number>()
  const [hidden, looping, broken, denied]: string[][] = [[], [], [], []]
  let count = 0

  function visitLink(key: string, ancestors: string[], links: number): void {
    const target = realPath(path.join(root, key))
    if (links > 0) visits.set(target, (visits.get(target) ?? 0) + 1)
    const tangled = links > 0 && visits.get(target)! > MAX_VISITS_THROUGH_NESTED_LINKS
    if (tangled || ancestors.some((ancestor) => ancestor.startsWith(target))) looping.push(key)
    else visit(key, [...ancestors, target], links + 1)
  }

  function visit(folder: string, ancestors: string[], links: number): void {
    const names: string[] = []
    namesByFolder.set(folder, names)
    let entries: Dirent[]
    try {
      entries = readEntries(path.join(root, folder))
    } catch (error) {
      if (folder === '' || (error as NodeJS.ErrnoException).code !== 'EACCES') throw toBatchscopeError(error)
      return void denied.push(folder)
    }
    const prefix = folder && `${folder}/`
    const inner = new Map<string, boolean>()
    for (const entry of entries) {
      const { name } = entry
      const target = entry.isSymbolicLink() ? statLocal(path.join(root, folder, name)) : entry
      if (!target) broken.push(prefix + name)
      else if (target.isDirectory()) inner.set(name, target !== entry)
      else if (isHiddenFile(name)) hidden.push(prefix + name)
      else if (target.isFile()) names.push(name)
    }
    onFiles?.((count += names.length))
    for (const name of sortByCodePoint([...inner.keys()])) {
      if (enters?.(prefix + name) === false) continue
      if (isHiddenFolder(name)) hidden.push(prefix + name)
      else if (inner.get(name)) visitLink(prefix + name, ancestors, links)
      else visit(prefix + name, [...ancestors, path.join(ancestors.at(-1)!, name, path.sep)], links)
    }
  }

  visit('', [realPath(root)], 0)
  const folders = sortByCodePoint([...namesByFolder.keys()])
  const keys: string[] = []
  for (const folder of folders) {
    for (const name of sortByCodePoint(namesByFolder.get(folder)!)) keys.push(folder ? `${folder}/${name}` : name)
  }
  const warnings = [
    ...leftOut(sortByCodePoint(hidden), ...HIDDEN_NOUNS),
    ...leftOut(looping, 'link that loops', 'links that loop'),
    ...leftOut(sortByCodePoint(broken), 'link that leads nowhere', 'links that lead nowhere'),
    ...leftOut(denied, 'folder that may not be read', 'folders that may not be read'),
  ]
  return { keys, folders: folders.slice(1), warnings }
}
