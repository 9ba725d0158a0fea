import { createContext, useContext, useMemo, useState, type ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { settingsFor } from '../../../engine/config/split-settings.js'
import type { Config, Settings } from '../../../engine/config/schema.js'
import type { Field } from '../../../engine/dataset/sample.js'
import type { DatasetSummary } from '../../../engine/service/calls/workspace.js'
import { sameJson } from '../../../engine/config/same-json.js'
import { splitOf, useWorkspace } from './workspace.js'

/** The dataset as it is stored. */
export interface CurrentSource extends DatasetSummary {
  split: string
  /** The samples and fields of `split`, before `dataset.exclude` and `dataset.fields`. */
  length: number
  fields: Field[]
  /** How each split is decoded. */
  decode: Record<string, Settings['decode']>
}

/** The dataset with its config. */
export interface CurrentDataset extends CurrentSource {
  config: Config
  /** The settings in force for `split`. */
  settings: Settings
  /** Rises with every change of config, split or dataset: a query key for whatever depends on all of them. */
  revision: number
}

export const SourceContext = createContext<CurrentSource | undefined>(undefined)
export const DatasetContext = createContext<CurrentDataset | undefined>(undefined)

function decodeBySplit(config?: Config, summary?: DatasetSummary): CurrentSource['decode'] {
  if (!config || !summary) return {}
  return Object.fromEntries(
    Object.keys(summary.splits).map((split) => [split, settingsFor(config, split, summary).decode]),
  )
}

export function DatasetProvider({ children }: { children: ReactNode }): ReactNode {
  const { status, config, revision } = useWorkspace(
    useShallow(({ status, config, revision }) => ({ status, config, revision })),
  )
  const summary = status.phase === 'ready' && config ? status.dataset : undefined
  const split = useWorkspace(splitOf)
  const wanted = decodeBySplit(config, summary)
  const [decode, setDecode] = useState(wanted)
  if (!sameJson(wanted, decode)) setDecode(wanted)
  const source = useMemo(
    () =>
      summary && Object.hasOwn(summary.splits, split)
        ? { ...summary, ...summary.splits[split], split, decode }
        : undefined,
    [summary, split, decode],
  )
  const dataset = useMemo(
    () => source && config && { ...source, config, settings: settingsFor(config, source.split, source), revision },
    [source, config, revision],
  )
  return (
    <SourceContext value={source}>
      <DatasetContext value={dataset}>{children}</DatasetContext>
    </SourceContext>
  )
}

/** The views exist only while a dataset is open. */
function opened<Value>(value: Value | undefined): Value {
  if (!value) throw new Error('The dataset was asked for outside a view.')
  return value
}

/** Prefer this to `useDataset`, which renders its caller again at every edit of the config. */
export function useSource(): CurrentSource {
  return opened(useContext(SourceContext))
}

export function useDataset(): CurrentDataset {
  return opened(useContext(DatasetContext))
}
