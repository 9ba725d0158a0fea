import { BatchscopeError } from '../../errors/errors.js'
import { listOf, plural } from '../../errors/wording.js'
import { joinLocation } from '../../storage/location.js'
import { folderOf, inside, nameOf, withoutExtension } from '../folder/tree.js'
import type { IndexContext } from '../format.js'
import { appendTo, checkTrainingKept, DEFAULT_SPLIT, keysOf } from '../splits.js'
import { linesOf, textOf } from './listing.js'
import { byFolder, inNameOrder, splitOfFolder, type Pairs } from './pairing.js'

/** The images that each split's list names, one a line: by name or path, with or without the extension. */
async function listedImages(
  lists: Record<string, string>,
  images: readonly string[],
  { root, sidecar, warn }: IndexContext,
): Promise<Map<string, string[]>> {
  const byName = new Map<string, string[]>()
  for (const image of images) {
    for (const name of new Set([nameOf(image), withoutExtension(nameOf(image))]))
      appendTo(byName, name.normalize(), image)
  }
  const named = (written: string): string[] => {
    const path = written
      .normalize()
      .replaceAll('\\', '/')
      .replace(/^\.?\//, '')
    const all = byName.get(nameOf(path)) ?? []
    return all.length > 1 ? all.filter((image) => `/${folderOf(image)}`.endsWith(folderOf(`/${path}`))) : all
  }
  const splits = new Map<string, string[]>()
  for (const [split, key] of Object.entries(lists)) {
    const [file, path] = [await sidecar(key), joinLocation(root, key)]
    if (!file)
      throw new BatchscopeError('PATH_NOT_FOUND', `Cannot find ${path}.\nCheck "dataset.splitLists".`, { path })
    const lost: string[] = []
    const keys = linesOf(await textOf(file)).flatMap((line, at) => {
      const [name, mark] = line.split(/\s+/)
      // The list of one class marks the images that lack it with −1.
      if (line === '' || line.startsWith('#') || (mark === '-1' && named(line).length === 0)) return []
      const found = [line, name].map(named).find(({ length }) => length > 0) ?? []
      if (found.length === 0) lost.push(inside(folderOf(images[0] ?? ''), `${withoutExtension(nameOf(name))}.jpg`))
      if (found.length <= 1) return found
      const message = `Line ${at + 1} of ${path} may mean any of ${listOf(found)}.\nWrite the path, or keep one image.`
      throw new BatchscopeError('FORMAT_AMBIGUOUS', message, { path })
    })
    if (lost.length > 0)
      warn(
        `${key} names ${plural(lost.length, 'image')} that cannot be found, and will fail to load: ${listOf(lost, 3)}.`,
      )
    splits.set(split, inNameOrder([...keys, ...lost]))
  }
  return splits
}

/** Sorts images into splits by lists, by `dataset.files` or by their folders. Those far from any annotation are left out. */
export async function splitImages(
  images: readonly string[],
  { notes }: Pairs,
  context: IndexContext,
  lists = context.options.splitLists,
): Promise<Map<string, string[]>> {
  if (lists) return listedImages(lists, images, context)
  const { root, stated, warn } = context
  const groups = new Map<string, string[]>()
  if (stated) {
    for (const [split, parts] of stated) {
      const own = new Set(keysOf(parts))
      groups.set(split, inNameOrder(images.filter((image) => own.has(image) || own.has(notes.get(image) ?? ''))))
    }
    return groups
  }
  const splitOf = byFolder(splitOfFolder)
  const annotated = new Set([...notes.keys()].map(folderOf))
  // The annotated images may have no split beside a folder of test images.
  const unsplit = [...notes.keys()].some(splitOf) ? undefined : DEFAULT_SPLIT
  const others: string[] = []
  for (const image of inNameOrder(images)) {
    const split = splitOf(image) ?? (annotated.has(folderOf(image)) ? unsplit : undefined)
    if (split) appendTo(groups, split, image)
    else others.push(image)
  }
  checkTrainingKept(
    root,
    [...groups.keys()],
    others.filter((image) => notes.has(image)),
  )
  if (others.length > 0) warn(`Left out images that belong to no split or annotations: ${listOf(others, 3)}.`)
  return groups
}
