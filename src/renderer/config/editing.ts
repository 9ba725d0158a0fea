import { useState } from 'react'
import type { Config } from '../../../engine/config/schema.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { call } from '../ipc.js'
import { showError } from '../store/toasts.js'
import { changeConfig, editConfig, useWorkspace } from '../store/workspace.js'
import { valueAt, withValue, type KeyPath } from './schema-tools.js'

export function useValue<Value = unknown>(path: KeyPath): Value | undefined {
  return useWorkspace(({ config }) => valueAt(config, path)) as Value | undefined
}

/** For edits that the panel itself composes. What the user types goes through `useSetting`. */
export function setValue(path: KeyPath, value: unknown): void {
  editConfig((config) => withValue(config, path, value) as Config)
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
      changeConfig((config) => withValue(config, path, next))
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
