import type { Config } from '../config/schema.js'
import { checkOverrides, settingsFor } from '../config/split-settings.js'
import { listOf, plural } from '../errors/wording.js'
import { openSource, selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { followExclusions } from '../sampling/exclusions.js'
import { keptIndices } from '../sampling/kept.js'
import { EpochLoader } from './epoch-loader.js'
import { planLoader } from './plan/loader-plan.js'
import type { HostOptions } from './types.js'

export interface OpenOptions extends HostOptions {
  split?: string
  /** The config's dataset, when the caller has it open already. */
  source?: Source
}

/** Exclusions and overrides that name nothing in any split are most likely mistakes. */
export async function strayWarnings(
  config: Config,
  source: Source,
  split: string,
  unmatched: string[],
  options: HostOptions,
): Promise<string[]> {
  for (const [name, description] of Object.entries(source.splits)) {
    if (name !== split && unmatched.length > 0) ({ unmatched } = await keptIndices(description, unmatched, options))
  }
  const absent = Object.keys(config.splits).filter((name) => !Object.hasOwn(source.splits, name))
  const exclusions = `${plural(unmatched.length, 'exclusion matches', 'exclusions match')} no sample: ${listOf(unmatched)}.`
  return [
    ...(unmatched.length > 0 ? [`${exclusions} A key is the sample's path from the dataset's root, or file#row.`] : []),
    ...absent.map(
      (name) => `"splits.${name}" has no effect: the dataset's splits are ${listOf(Object.keys(source.splits))}.`,
    ),
  ]
}

/** Opens the loader for a config whose paths are absolute. */
export async function openBatchLoader(config: Config, options: OpenOptions = {}): Promise<EpochLoader> {
  const source = options.source ?? (await openSource(config.dataset, options))
  checkOverrides(config, source)
  const { split, description } = selectSplit(source, options.split ?? config.dataset.split)
  const excluded = await followExclusions(config.dataset, source, options)
  const { kept } = await keptIndices(description, excluded.keys, options)
  const warnings = [...source.warnings, ...excluded.warnings]
  const loaderPlan = planLoader(description, settingsFor(config, split, source), options, {
    fields: config.dataset.fields,
    kept,
    warnings,
  })
  const loader = new EpochLoader(loaderPlan, options)
  try {
    await loader.prepare()
  } catch (error) {
    await loader.close()
    throw error
  }
  return loader
}
