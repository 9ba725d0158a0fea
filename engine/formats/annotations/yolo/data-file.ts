import path from 'node:path'
import { parseDocument } from 'yaml'
import { z } from 'zod'
import { corruptError } from '../../../storage/data-errors.js'
import type { FileRef } from '../../../storage/file-ref.js'
import { withDistinctNames, type Categories } from '../classes.js'
import { textOf } from '../listing.js'

const name = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const places = z.union([name, z.array(name)]).nullish()

const schema = z.object({
  path: name.nullish(),
  train: places,
  val: places,
  valid: places,
  validation: places,
  test: places,
  nc: z.int().min(0).max(1_000_000).nullish(),
  names: z.union([z.array(name), z.record(z.string().regex(/^\d+$/), name)]).nullish(),
  kpt_shape: z.tuple([z.int().min(1), z.int().min(2).max(3)]).nullish(),
  flip_idx: z.array(z.int().min(0)).nullish(),
})

/** What a `data.yaml` says. */
export interface DataYaml {
  path?: string
  /** Each split's folders and lists, as they are written. */
  splits: Map<string, string[]>
  categories: Categories
  keypointShape?: [number, number]
  swaps?: [number, number][]
}

export function asPosix(written: string): string {
  return path.posix.normalize(written.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '')
}

export async function readDataYaml(file: FileRef): Promise<DataYaml> {
  const refuse = (cause: string): Error => corruptError(file.path, cause, 'Mend the file.')
  const document = parseDocument((await textOf(file)).replace(/\r\n?/g, '\n'), { uniqueKeys: false })
  if (document.errors.length > 0) throw refuse(`it is not valid YAML: ${document.errors[0].message.split(':\n')[0]}`)
  const { data, error } = schema.safeParse(document.toJS())
  if (!data) throw refuse(`its "${String(error.issues[0].path[0] ?? 'content')}" is not as YOLO writes it`)
  const { nc, flip_idx: flips, kpt_shape: shape } = data
  const names = Object.entries(data.names ?? Array.from({ length: nc ?? 0 }, (_, id) => String(id)))
  if (nc && names.length !== nc) throw refuse(`its "nc" is ${nc}, and it has ${names.length} "names"`)
  if (flips?.length && (flips.length !== shape?.[0] || flips.some((twin, at) => flips[twin] !== at)))
    throw refuse('its "flip_idx" does not pair the points of "kpt_shape"')
  const splits = (['train', 'val', 'valid', 'validation', 'test'] as const).flatMap((split) => {
    const given = [data[split] ?? []].flat().filter(Boolean)
    return given.length > 0 ? [[split, given.map(asPosix)] as const] : []
  })
  return {
    path: data.path ? asPosix(data.path) : undefined,
    splits: new Map(splits),
    categories: withDistinctNames(new Map(names.map(([id, each]) => [Number(id), each]))),
    keypointShape: shape ?? undefined,
    swaps: flips?.length ? flips.flatMap((twin, at): [number, number][] => (at < twin ? [[at, twin]] : [])) : undefined,
  }
}
