import { sortByCodePoint } from '../../storage/listing/order.js'
import { appendTo } from '../splits.js'

/** The folders below `base`, by their paths from it, each with its own files as positions in the list of keys. */
export interface Tree {
  /** From the root, which is ''. */
  base: string
  folders: Map<string, number[]>
}

export function folderOf(key: string): string {
  return key.slice(0, Math.max(0, key.lastIndexOf('/')))
}

export function nameOf(key: string): string {
  return key.slice(key.lastIndexOf('/') + 1)
}

export function withoutExtension(key: string): string {
  const dot = key.lastIndexOf('.')
  return dot > key.lastIndexOf('/') + 1 ? key.slice(0, dot) : key
}

export function inside(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name
}

/** The trees under each folder at the top of `tree`, in code point order. */
export function subtrees({ base, folders }: Tree): Map<string, Tree> {
  const groups = new Map<string, [string, number[]][]>()
  for (const [folder, files] of folders) {
    const [top] = folder.split('/', 1)
    if (top) appendTo(groups, top, [folder.slice(top.length + 1), files])
  }
  const names = sortByCodePoint([...groups.keys()])
  return new Map(names.map((name) => [name, { base: inside(base, name), folders: new Map(groups.get(name)) }]))
}

export function filledSubtrees(tree: Tree): Map<string, Tree> {
  return new Map([...subtrees(tree)].filter(([, subtree]) => countFiles(subtree) > 0))
}

export function filesOf({ folders }: Tree): number[] {
  return sortByCodePoint([...folders.keys()]).flatMap((folder) => folders.get(folder)!)
}

/** The files that are in none of its folders. */
export function looseFiles({ folders }: Tree): number[] {
  return folders.get('') ?? []
}

export function countFiles({ folders }: Tree): number {
  return [...folders.values()].reduce((sum, { length }) => sum + length, 0)
}

export function hasInnerFiles(tree: Tree): boolean {
  return countFiles(tree) > looseFiles(tree).length
}
