import { useMemo } from 'react'
import { editConfig, useDataset } from '../store/index.js'

export interface Exclusions {
  excluded: ReadonlySet<string>
  exclude: (keys: readonly string[]) => void
  restore: (keys: readonly string[]) => void
}

function editExclude(change: (keys: string[]) => string[]): void {
  editConfig((config) => ({ ...config, dataset: { ...config.dataset, exclude: change(config.dataset.exclude) } }))
}

const exclude: Exclusions['exclude'] = (keys) => editExclude((before) => [...new Set([...before, ...keys])])

const restore: Exclusions['restore'] = (keys) => {
  const restored = new Set(keys)
  editExclude((before) => before.filter((key) => !restored.has(key)))
}

/** `dataset.exclude`. Each change is one step of the config's undo history. */
export function useExclusions(): Exclusions {
  const keys = useDataset().config.dataset.exclude
  return useMemo(() => ({ excluded: new Set(keys), exclude, restore }), [keys])
}
