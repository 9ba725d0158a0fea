import { parseConfig } from '../../../engine/config/parse.js'
import type { Config, Settings } from '../../../engine/config/schema.js'
import { withOverride, withoutNeedless, withScaleKept } from '../../../engine/config/split-settings.js'
import { messageOf } from '../../../engine/errors/errors.js'
import { call } from '../ipc.js'
import { showError } from '../store/toasts.js'
import { changeConfig, editConfig, useWorkspace } from '../store/workspace.js'
import { withNewFieldsLoaded } from './new-fields.js'
import { valueAt, withValue, type KeyPath } from './schema-tools.js'
import { viewedSplit } from './viewed-split.js'

export const NEEDS_VALUE = 'This needs a value. Escape brings back the last one.'

/** Under `splits`, a path gives the value in force for the split on show, whether or not the config writes it. */
export function useValue<Value = unknown>(path: KeyPath): Value | undefined {
  return useWorkspace((state) =>
    path[0] === 'splits' ? valueAt(viewedSplit(state)?.settings, path.slice(2)) : valueAt(state.config, path),
  ) as Value | undefined
}

/** An override replaces a key whole, so an edit inside one starts from the value in force. */
function overridden(config: Config, [key, ...within]: KeyPath, value: unknown): Config {
  const { name, settings, source } = viewedSplit(useWorkspace.getState())!
  const setting = key as keyof Settings
  const whole = within.length > 0 ? withValue(settings[setting], within, value) : value
  return withoutNeedless(parseConfig(withOverride(config, name, setting, whole), 'setting'), name, source, setting)
}

function edited(config: Config, path: KeyPath, value: unknown): Config {
  // What is typed over the tuner's values has not been measured.
  const keyAt = path[0] === 'splits' ? 2 : 0
  if (path[keyAt] === 'pytorch' && path.length > keyAt + 1) {
    const { measured, ...values } = viewedSplit(useWorkspace.getState())!.settings.pytorch!
    return edited(config, path.slice(0, keyAt + 1), withValue(values, path.slice(keyAt + 1), value))
  }
  if (path[0] === 'splits') return overridden(config, path.slice(2), value)
  const next = withNewFieldsLoaded(config, parseConfig(withValue(config, path, value), 'setting'))
  return path[0] === 'transforms' ? withScaleKept(config, next) : next
}

/** For edits that the panel itself composes. What the user types goes through `tryValue`. */
export function setValue(path: KeyPath, value: unknown): void {
  editConfig((config) => edited(config, path, value))
}

/** Gives the reason, and changes nothing, when the config would not be valid. */
export function tryValue(path: KeyPath, value: unknown): string | undefined {
  try {
    changeConfig((config) => edited(config, path, value))
    return undefined
  } catch (error) {
    // The message appears under its control, so it need not name the key.
    return value === undefined ? NEEDS_VALUE : messageOf(error).replace(/^Invalid setting: "[^"]*"/, 'This')
  }
}

/** Runs `use` unless the dialog is cancelled. */
export function withChosenFile(kind: 'module' | 'tokenizer', use: (path: string) => void): void {
  call('app.chooseFile', kind).then((path) => path && use(path), showError)
}
