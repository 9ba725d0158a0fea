import path from 'node:path'
import { parseConfig } from '../config/parse.js'
import { mapConfigPaths } from '../config/paths.js'
import type { Config } from '../config/schema.js'
import { checkOverrides, isEvaluation } from '../config/split-settings.js'
import { selectSplit } from '../formats/open.js'
import type { Source } from '../formats/source.js'
import { ownLoaderError } from '../hosted/reference.js'
import { selectFields } from '../loader/plan/loader-plan.js'
import { planSplit } from '../loader/plan/split-plan.js'
import { followExclusions, pinExclusions } from '../sampling/exclusions.js'
import { BatchscopeError } from '../errors/errors.js'
import { isUrl, resolveLocation } from '../storage/location.js'
import { isMasked, MASKED_NOTE } from '../storage/secrets.js'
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
function pin(config: Config, source: Source): Config {
  const { split } = selectSplit(source, config.dataset.split)
  const [fields, ...others] = Object.values(source.splits).map((each) => selectFields(each).map(({ name }) => name))
  const shared = fields.length > 0 && others.every((names) => String(names) === String(fields))
  const dataset = {
    ...config.dataset,
    // Naming an evaluation split here would make it the one that the top-level settings describe.
    split: isEvaluation(config, split, source) ? undefined : split,
    fields: config.dataset.fields ?? (shared ? fields : undefined),
    classes: config.dataset.classes ?? (source.classes.length > 0 ? source.classes : undefined),
  }
  // Parsing puts the keys in the schema's order, so exporting an export gives the same text.
  return parseConfig({ ...config, dataset })
}

/** The script, `loader.json`, and then whatever else the script needs. `config` has absolute paths. */
export async function buildExport(config: Config, source: Source, options: ExportOptions): Promise<ExportFile[]> {
  if (source.code) throw ownLoaderError(config.dataset.path)
  if (options.target === 'pytorch' && isUrl(config.dataset.path)) {
    const message =
      `The plain PyTorch export reads only local files, and "dataset.path" is ${config.dataset.path}.\n` +
      'Use the python target, which reads buckets and servers, or download the data.'
    throw new BatchscopeError('EXPORT_UNSUPPORTED', message, { path: 'dataset.path' })
  }
  const { target, folder, split: given, ...work } = options
  const { split } = selectSplit(source, given ?? config.dataset.split)
  // A config that does not fit its dataset fails now, and not in the training script.
  checkOverrides(config, source)
  planSplit({ config, source, split }, { kept: new Uint32Array() })
  const { signal, onWarning } = work
  const { warnings } = await followExclusions(config.dataset, source, { signal })
  for (const warning of warnings) onWarning?.(warning)
  if (isMasked(config.dataset.path)) onWarning?.(MASKED_NOTE)
  const pinned = pin({ ...config, dataset: await pinExclusions(config.dataset, source, { signal }) }, source)
  const place = await placeFrom(folder && path.resolve(folder))
  const withinRoot = path.relative(source.root, resolveLocation(config.dataset.path)).split(path.sep).join('/')
  const [script, ...support] = await TARGETS[target]({ config: pinned, source, split, withinRoot, place, ...work })
  const text = `${JSON.stringify(mapConfigPaths(pinned, place), null, 2)}\n`
  return [script, { name: 'loader.json', text }, ...support]
}
