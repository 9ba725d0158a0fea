import type { Config } from '../../config/schema.js'
import { derivedKeys, settingsFor } from '../../config/split-settings.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Source } from '../../formats/source.js'
import type { RunOptions } from '../types.js'
import { planLoader, type LoaderPlan, type Selection } from './loader-plan.js'

/** The planner sees only the settings in force, and so takes every op to be written at the top of the config. */
function placed(error: BatchscopeError, config: Config, source: Source, split: string): BatchscopeError {
  const { code, message, details } = error
  if (!details.path?.startsWith('transforms.')) return error
  const path = config.splits[split]?.transforms ? `splits.${split}.${details.path}` : details.path
  const isDerived = derivedKeys(config, split, source).includes('transforms')
  const origin = isDerived ? `\nThe ops of ${split} are derived from training's, and are counted as derived.` : ''
  const text = message.replace(`"${details.path}"`, () => `"${path}"`) + origin
  return new BatchscopeError(code, text, { ...details, path, ...(Object.keys(source.splits).length > 1 && { split }) })
}

/** Plans one split of a config. */
export function planSplit(
  { config, source, split }: { config: Config; source: Source; split: string },
  selection: Omit<Selection, 'fields'>,
  options: RunOptions = {},
): LoaderPlan {
  const settings = settingsFor(config, split, source)
  try {
    return planLoader(source.splits[split], settings, options, { ...selection, fields: config.dataset.fields })
  } catch (error) {
    throw error instanceof BatchscopeError ? placed(error, config, source, split) : error
  }
}
