import path from 'node:path'
import { BatchscopeError } from '../../../errors/errors.js'
import { listOf, plural } from '../../../errors/wording.js'
import { joinLocation } from '../../../storage/location.js'
import { folderOf } from '../../folder/tree.js'
import type { IndexContext } from '../../format.js'
import { linesOf, textOf } from '../listing.js'
import { inNameOrder } from '../pairing.js'
import { asPosix, type DataYaml } from './data-file.js'

/** Where a path may lead. It was often written on another machine, or from another folder, so its start may not fit. */
function* placesOf(written: string, folders: string[], root: string): Generator<string> {
  if (path.isAbsolute(written)) yield asPosix(path.relative(root, written))
  const names = written.split('/')
  for (let cut = 0; cut < names.length; cut++) {
    for (const folder of folders) yield path.posix.join(folder, ...names.slice(cut))
  }
}

function first(places: Iterable<string>, test: (place: string) => boolean): string | undefined {
  for (const place of places) if (test(place)) return place
  return undefined
}

/** The images of each split that a `data.yaml` names, and the lists that were read for them. */
export async function splitsOfYaml(
  key: string,
  yaml: DataYaml,
  { images, files }: Record<'images' | 'files', readonly string[]>,
  context: IndexContext,
): Promise<{ splits: Map<string, string[]>; lists: string[] }> {
  const { root, sidecar, warn } = context
  const [known, listed] = [new Set(images), new Set(files)]
  const folders = new Set(['.'])
  for (const image of images) {
    for (let folder = folderOf(image); folder && !folders.has(folder); folder = folderOf(folder)) folders.add(folder)
  }
  const own = key.startsWith('../') ? '' : folderOf(key)
  const base = yaml.path && first(placesOf(yaml.path, [own], root), (place) => folders.has(place))
  const bases = [...(base ? [base] : []), own, '']
  const lists: string[] = []

  async function imagesAt(written: string): Promise<string[] | undefined> {
    const place = first(placesOf(written, bases, root), (each) => folders.has(each) || listed.has(each))
    if (place === undefined) return undefined
    if (folders.has(place)) return images.filter((image) => place === '.' || image.startsWith(`${place}/`))
    lists.push(place)
    const lines = linesOf(await textOf((await sidecar(place))!))
      .filter(Boolean)
      .map(asPosix)
    const from = [folderOf(place), ...bases]
    const keys = lines.map((line) => first(placesOf(line, from, root), (each) => known.has(each)) ?? line)
    const lost = keys.filter((each) => !known.has(each))
    if (lost.length > 0)
      warn(
        `${place} names ${plural(lost.length, 'image')} that cannot be found, and will fail to load: ${listOf(lost, 3)}.`,
      )
    return keys
  }

  const splits = new Map<string, string[]>()
  for (const [split, entries] of yaml.splits) {
    const found: (string[] | undefined)[] = []
    for (const entry of entries) found.push(await imagesAt(entry))
    const lost = entries.filter((_, at) => !found[at])
    const cause = `${key} gives split "${split}" as ${listOf(lost)}, where there are no images`
    // Roboflow names all three splits, whichever it exports.
    if (lost.length === entries.length && split !== 'train') warn(`${cause}, so it is left out.`)
    else if (lost.length === 0) splits.set(split, inNameOrder(found.flatMap((keys) => keys!)))
    else {
      const message = `Cannot open ${root}: ${cause}.\nMend the path, or give each split its folder in "dataset.files".`
      throw new BatchscopeError('PATH_NOT_FOUND', message, { path: joinLocation(root, key) })
    }
  }
  return { splits, lists }
}
