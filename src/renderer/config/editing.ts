import { useState } from 'react'
import { parseConfig } from '../../../engine/config/parse.js'
import type { Config } from '../../../engine/config/schema.js'
import { withScaleKept } from '../../../engine/config/split-settings.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { call } from '../ipc.js'
import { showError } from '../store/toasts.js'
import { changeConfig, editConfig, useWorkspace } from '../store/workspace.js'
import { valueAt, withValue, type KeyPath } from './schema-tools.js'
import { viewedSplit } from './viewed-split.js'

/** Under `splits`, a path gives the value in force for the split on show, whether or not the config writes it. */
export function useValue<Value = unknown>(path: KeyPath): Value | undefined {
  return useWorkspace((state) =>
    path[0] === 'splits' ? valueAt(viewedSplit(state)?.settings, path.slice(2)) : valueAt(state.config, path),
  ) as Value | undefined
}

/** An override replaces a key whole, so an edit inside one starts from the value in force. */
function edited(config: Config, path: KeyPath, value: unknown): unknown {
  if (path[0] === 'transforms') return withScaleKept(config, parseConfig(withValue(config, path, value), 'setting'))
  if (path[0] !== 'splits' || path.length <= 3) return withValue(config, path, value)
  const inForce = valueAt(viewedSplit(useWorkspace.getState())?.settings, [path[2]])
  return withValue(config, path.slice(0, 3), withValue(inForce, path.slice(3), value))
}

/** For edits that the panel itself composes. What the user types goes through `useSetting`. */
export function setValue(path: KeyPath, value: unknown): void {
  editConfig((config) => edited(config, path, value) as Config)
}

export interface Setting {
  value: unknown
  /** Returns false, and sets `problem`, when the config would not be valid. */
  set: (value: unknown) => boolean
  problem?: string
  clearProblem: () => void
}

export function useSetting(path: KeyPath): Setting {
  const value = useValue(path)
  const [refusal, setRefusal] = useState<{ over: unknown; problem: string }>()
  const set = (next: unknown): boolean => {
    try {
      changeConfig((config) => edited(config, path, next))
      setRefusal(undefined)
      return true
    } catch (error) {
      // The message appears under its control, so it need not name the key.
      const problem = messageOf(error).replace(/^Invalid setting: "[^"]*"/, 'This')
      setRefusal({ over: JSON.stringify(value), problem })
      return false
    }
  }
  const problem = refusal?.over === JSON.stringify(value) ? refusal?.problem : undefined
  return { value, set, problem, clearProblem: () => setRefusal(undefined) }
}

/** Runs `use` unless the dialog is cancelled. */
export function withChosenFile(kind: 'module' | 'tokenizer', use: (path: string) => void): void {
  call('app.chooseFile', kind).then((path) => path && use(path), showError)
}
