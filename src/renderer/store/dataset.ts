import { createContext, useContext } from 'react'
import { settingsFor } from '../../../engine/config/parse.js'
import type { Config, Settings } from '../../../engine/config/schema.js'
import type { Field } from '../../../engine/dataset/sample.js'
import type { DatasetSummary, WorkspaceState } from '../../preload/calls/workspace.js'
import { splitOf } from './workspace.js'

export interface CurrentDataset extends DatasetSummary {
  name: string
  config: Config
  split: string
  /** The settings in force for `split`. */
  settings: Settings
  /** The samples and fields of `split`, before `dataset.exclude` and `dataset.fields`. */
  length: number
  fields: Field[]
  /** Rises with every change of config, split or dataset: a query key for whatever depends on all of them. */
  revision: number
}

export function currentDataset(state: WorkspaceState & { revision: number }): CurrentDataset | undefined {
  const { status, config, name, revision } = state
  const split = splitOf(state)
  if (status.phase !== 'ready' || !config || !Object.hasOwn(status.dataset.splits, split)) return undefined
  const { dataset } = status
  return { ...dataset, ...dataset.splits[split], name, config, split, settings: settingsFor(config, split), revision }
}

export const DatasetContext = createContext<CurrentDataset | undefined>(undefined)

/** For the views, which exist only while a dataset is open. */
export function useDataset(): CurrentDataset {
  const dataset = useContext(DatasetContext)
  if (!dataset) throw new Error('useDataset() was called outside a view.')
  return dataset
}
