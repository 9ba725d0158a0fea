import { codeOf } from '../hosted/reference.js'
import type { FileRole } from '../ops/pipeline/op.js'
import { mapOpPaths } from '../ops/registry.js'
import type { Config, Override } from './schema.js'

/** What a path in a config points to. A `module` is the user's own code, which the loader will run. */
export type PathRole = 'dataset' | FileRole
type PathMapper = (path: string, role: PathRole) => string

export function mapSettingsPaths<Part extends Override>(settings: Part, map: PathMapper): Part {
  const next = { ...settings }
  if (settings.transforms) {
    next.transforms = Object.fromEntries(
      Object.entries(settings.transforms).map(([field, ops]) => [field, ops.map((op) => mapOpPaths(op, map))]),
    )
  }
  if (settings.collate?.path) next.collate = { ...settings.collate, path: map(settings.collate.path, 'module') }
  return next
}

/** Rewrites every path in a config, in its split overrides too. */
export function mapConfigPaths(config: Config, map: PathMapper): Config {
  const splits = Object.entries(config.splits).map(([name, part]) => [name, mapSettingsPaths(part, map)] as const)
  const role = config.dataset.format === 'module' ? 'module' : 'dataset'
  return {
    ...mapSettingsPaths(config, map),
    dataset: { ...config.dataset, path: map(config.dataset.path, role) },
    splits: Object.fromEntries(splits),
  }
}

/** The user's own modules that a loader with this config may run. */
export function modulePaths(config: Config): string[] {
  const code = codeOf(config.dataset)
  const found = new Set(code?.name ? [code.file] : [])
  mapConfigPaths(config, (path, role) => {
    if (role === 'module') found.add(path)
    return path
  })
  return [...found]
}
