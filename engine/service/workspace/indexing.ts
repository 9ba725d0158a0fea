import { isDeepStrictEqual } from 'node:util'
import type { DatasetConfig } from '../../dataset/options.js'
import { toBatchscopeError } from '../../errors/errors.js'
import { openSource, selectSplit, type SourceOptions } from '../../formats/open.js'
import type { Source } from '../../formats/source.js'
import type { DatasetSummary } from '../calls/workspace.js'

/** A source, with the options that it was indexed under. */
export interface Indexed {
  source: Source
  options: DatasetConfig
}

/** The loader applies the split and the exclusions, and the choice of fields too unless indexing needs it. */
function indexOptions(
  { split, fields, exclude, excludeDigests, ...options }: DatasetConfig,
  withFields: boolean,
): DatasetConfig {
  return { ...options, exclude: [], ...(withFields && { fields }) }
}

/** Some fields exist only when they are asked for, such as a WebDataset's `__key__`. */
function hasFields({ splits }: Source, { fields = [] }: DatasetConfig): boolean {
  const known = new Set(Object.values(splits).flatMap((split) => split.fields.map(({ name }) => name)))
  return fields.every((name) => known.has(name))
}

/** Indexes every field, so that the others can be browsed, unless the chosen ones can only be had by name. */
export async function indexDataset(dataset: DatasetConfig, work: SourceOptions): Promise<Indexed> {
  const index = async (options: DatasetConfig): Promise<Indexed> => ({
    options,
    source: await openSource(options, { ...work, glance: true }),
  })
  const whole = await index(indexOptions(dataset, false)).catch((error: unknown) => {
    if (!dataset.fields || toBatchscopeError(error).code === 'MACHINE_FAULT') throw error
  })
  const indexed = whole && hasFields(whole.source, dataset) ? whole : await index(indexOptions(dataset, true))
  selectSplit(indexed.source, dataset.split)
  return indexed
}

/** Whether an edited config can go on with the source that is open. */
export function stillServes({ source, options }: Indexed, dataset: DatasetConfig): boolean {
  const hasSplit = dataset.split === undefined || Object.hasOwn(source.splits, dataset.split)
  const byName = 'fields' in options || !hasFields(source, dataset)
  return hasSplit && isDeepStrictEqual(options, indexOptions(dataset, byName))
}

/** The same source, for a config that only writes out what was found in it, as an export's does. */
export function describedBy({ source, options }: Indexed, dataset: DatasetConfig): Indexed {
  return { source, options: indexOptions(dataset, 'fields' in options) }
}

export function summarise(source: Source, sourceId: number): DatasetSummary {
  const { format, root, classes, warnings } = source
  const splits = Object.entries(source.splits).map(([name, { length, fields }]) => [name, { length, fields }] as const)
  return {
    sourceId,
    format,
    root,
    classes,
    warnings,
    splits: Object.fromEntries(splits),
    code: source.code?.loader,
    defaultSplit: selectSplit(source).split,
  }
}
