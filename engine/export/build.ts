import path from 'node:path'
import { parseConfig, settingsFor } from '../config/parse.js'
import { mapConfigPaths } from '../config/paths.js'
import type { Config } from '../config/schema.js'
import { selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { strayWarnings } from '../loader/open.js'
import { planLoader } from '../loader/plan/loader-plan.js'
import { keptIndices } from '../sampling/kept.js'
import { nodeTarget, pythonTarget } from './engine-targets.js'
import { placeFrom } from './places.js'
import { pytorchTarget } from './pytorch/target.js'
import type { ExportFile, ExportInput, ExportOptions, ExportTarget } from './types.js'

const TARGETS: Record<ExportTarget, (input: ExportInput) => Promise<ExportFile[]>> = {
  node: nodeTarget,
  python: pythonTarget,
  pytorch: pytorchTarget,
}

/** Writes out what the config left to the dataset, so that a new class folder cannot renumber the labels. */
function pin(config: Config, source: Source, chosenSplit: string | undefined): ExportInput['config'] {
  const { split, description } = selectSplit(source, chosenSplit ?? config.dataset.split)
  // A config that does not fit its dataset fails now, and not in the training script.
  planLoader(description, settingsFor(config, split), {}, { fields: config.dataset.fields, kept: new Uint32Array() })
  const [fields, ...others] = Object.values(source.splits).map((each) => each.fields.map(({ name }) => name))
  const shared = fields.length > 0 && others.every((names) => String(names) === String(fields))
  const dataset = {
    ...config.dataset,
    split,
    fields: config.dataset.fields ?? (shared ? fields : undefined),
    classes: config.dataset.classes ?? (source.classes.length > 0 ? source.classes : undefined),
  }
  // Parsing puts the keys in the schema's order, so exporting an export gives the same text.
  const pinned = parseConfig({ ...config, dataset })
  return { ...pinned, dataset: { ...pinned.dataset, split } }
}

/** The script, `loader.json`, and then whatever else the script needs. `config` has absolute paths. */
export async function buildExport(config: Config, source: Source, options: ExportOptions): Promise<ExportFile[]> {
  const { target, folder, split, ...work } = options
  const pinned = pin(config, source, split)
  const { signal, onWarning } = work
  const chosen = pinned.dataset.split
  const { unmatched } = await keptIndices(source.splits[chosen], config.dataset.exclude, { signal })
  for (const warning of await strayWarnings(config, source, chosen, unmatched, { signal })) onWarning?.(warning)
  const place = await placeFrom(folder && path.resolve(folder))
  const withinRoot = path.relative(source.root, config.dataset.path).split(path.sep).join('/')
  const [script, ...support] = await TARGETS[target]({ config: pinned, source, withinRoot, place, ...work })
  const text = `${JSON.stringify(mapConfigPaths(pinned, place), null, 2)}\n`
  return [script, { name: 'loader.json', text }, ...support]
}
