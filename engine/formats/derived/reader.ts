import path from 'node:path'
import { spelledAs } from '../../dataset/as-written.js'
import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import { Encoded, type RawValue } from '../../dataset/sample.js'
import { corruptError } from '../../storage/data-errors.js'
import { joinLocation } from '../../storage/location.js'
import { findFile, readWholeFile } from '../../storage/storage.js'
import { Tensor } from '../../tensor/tensor.js'
import type { Media } from '../fields.js'
import { labelsIn, type LabelSet } from './label-sets.js'
import { asWritten, columnsOf, fillTemplate, spellingsOf, type Template } from './template.js'

export interface MediaTemplate {
  field: string
  media: Media
  template: Template
  /** Where the path has a `*`: the folders from one of which `template` starts. */
  folders?: string[]
}

/** A split, with the fields that the config makes from its columns. */
export interface DerivedState {
  root: string
  base: DatasetDescription
  /** The format that indexed `base`. */
  format: string
  media: MediaTemplate[]
  labelSets: LabelSet[]
  /** The base's name for each field that has another here. */
  renamed: Map<string, string>
}

export const DERIVED_READER = import.meta.url

export function derivedIn({ reader, state }: DatasetDescription): DerivedState | undefined {
  return reader === DERIVED_READER ? (state as DerivedState) : undefined
}

/** The columns of the paths, as they are written. */
export function pathColumns({ base, media }: DerivedState): DatasetDescription | undefined {
  return media.length > 0
    ? asWritten(
        base,
        media.flatMap(({ template }) => columnsOf(template)),
      )
    : undefined
}

/** Where a name leads from the root. Only one with an accent is looked for. */
export async function locate(root: string, name: string): Promise<string> {
  const places = spellingsOf(name).map((each) => (path.isAbsolute(each) ? each : joinLocation(root, each)))
  if (places.length > 1) for (const place of places) if (await findFile(place)) return place
  return places[0]
}

async function locateAmong(root: string, folders: string[], name: string): Promise<string> {
  const places = await Promise.all(folders.map((folder) => locate(root, `${folder}/${name}`)))
  const found = (await Promise.all(places.map((place) => findFile(place)))).flatMap((file, at) => (file ? at : []))
  if (found.length < 2) return places[found[0] ?? 0] ?? joinLocation(root, name)
  const cause = `it is also in ${folders[found[1]]}, so its row names two files`
  throw corruptError(places[found[0]], cause, 'Narrow the * in "dataset.media", or name the folder with a column.')
}

function multiHot(value: RawValue, { separator, names, labels }: LabelSet): Tensor {
  const marks = new Float32Array(names.length)
  for (const name of labelsIn(value, separator)) marks[labels.get(name)!] = 1
  return new Tensor('float32', [marks.length], marks)
}

export async function createReader(state: DerivedState): Promise<SampleReader> {
  const { root, renamed } = state
  const base = await openReader(state.base)
  const written = pathColumns(state)
  const paths = written && (await openReader(written))
  const files = new Map(state.media.map((each) => [each.field, each]))
  const labelSets = new Map(state.labelSets.map((each) => [each.field, each]))

  async function readFile(index: number, { media, template, folders }: MediaTemplate): Promise<RawValue> {
    const name = fillTemplate(template, await paths!.read(index, columnsOf(template)))
    if (name === undefined) return null
    const place = await (folders ? locateAmong(root, folders, name) : locate(root, name))
    return new Encoded(media, await readWholeFile(place, root))
  }

  return {
    async read(index, fields) {
      const stored = fields.filter((field) => !files.has(field)).map((field) => renamed.get(field) ?? field)
      const row = stored.length > 0 ? await base.read(index, stored) : {}
      const values: [string, RawValue][] = []
      for (const field of fields) {
        const value = files.has(field) ? await readFile(index, files.get(field)!) : row[renamed.get(field) ?? field]
        values.push([field, labelSets.has(field) ? multiHot(value, labelSets.get(field)!) : value])
      }
      return spelledAs(row, Object.fromEntries(values))
    },
    valuesOf(fields) {
      if (fields.some((field) => files.has(field) || labelSets.has(field))) return undefined
      return base.valuesOf?.(fields.map((field) => renamed.get(field) ?? field))
    },
    async extents(index, fields) {
      const stored = fields.filter((field) => !files.has(field)).map((field) => renamed.get(field) ?? field)
      const extents = [...((await base.extents?.(index, stored)) ?? [])]
      for (const { template, folders = ['.'] } of fields.flatMap((field) => files.get(field) ?? [])) {
        const name = fillTemplate(template, await paths!.read(index, columnsOf(template)))
        if (name !== undefined)
          extents.push(...folders.map((folder) => ({ path: joinLocation(root, `${folder}/${name}`) })))
      }
      return extents
    },
    readStored: base.readStored?.bind(base),
    key: (index) => base.key(index),
    file: base.file?.bind(base),
    close() {
      base.close?.()
      paths?.close?.()
    },
  }
}
