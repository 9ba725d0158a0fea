import { useMemo } from 'react'
import { editConfig, useWorkspace } from './workspace.js'

/** Each change is one step of the config's undo history. */
function editExclude(change: (keys: string[]) => string[]): void {
  editConfig((config) => ({ ...config, dataset: { ...config.dataset, exclude: change(config.dataset.exclude) } }))
}

export function excludeSamples(keys: readonly string[]): void {
  editExclude((before) => [...new Set([...before, ...keys])])
}

export function restoreSamples(keys: readonly string[]): void {
  const restored = new Set(keys)
  editExclude((before) => before.filter((key) => !restored.has(key)))
}

/** Lets an exclusion mean whichever sample has its key now. */
export function unpinExclusion(key: string): void {
  editConfig((config) => {
    const { [key]: _pin, ...excludeDigests } = config.dataset.excludeDigests ?? {}
    return { ...config, dataset: { ...config.dataset, excludeDigests } }
  })
}

/** The keys in `dataset.exclude`. */
export function useExcluded(): ReadonlySet<string> {
  const keys = useWorkspace(({ config }) => config?.dataset.exclude)
  return useMemo(() => new Set(keys), [keys])
}
