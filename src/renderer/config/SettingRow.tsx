import type { ReactNode } from 'react'
import { z } from 'zod'
import { useWorkspace } from '../store/workspace.js'
import { Select, Switch } from '../ui/index.js'
import { DraftInput } from './DraftInput.js'
import { NEEDS_VALUE, setValue, tryValue, useValue } from './editing.js'
import { choicesOf, labelOf, unitOf, unwrap, valueAt, type KeyPath, type Schema } from './schema-tools.js'
import { formatValue, parseValue } from './value-text.js'
import { viewedSplit } from './viewed-split.js'

const UNSET = 'unset'

export interface SettingRowProps {
  path: KeyPath
  schema: Schema
  label?: string
  /** Offers these in place of free text. */
  choices?: readonly unknown[]
  /** Takes over from the usual edit, for a value that has to change together with others. */
  onChange?: (value: unknown) => void
  /** Buttons after the control. */
  children?: ReactNode
}

/** Marks a setting that the split on show overrides, or that was derived for it. */
export function OverrideMark({ path }: { path: KeyPath }): ReactNode {
  const origin = useWorkspace((state) => {
    if (path[0] !== 'splits') return undefined
    if (valueAt(state.config, path.slice(0, 3)) !== undefined) return 'override'
    return viewedSplit(state)?.derived.includes(String(path[2])) ? 'derived' : undefined
  })
  const text = origin === 'override' ? `Set for ${path[1]} only` : `Derived for ${path[1]}`
  return origin && <span className="override-mark" data-origin={origin} role="img" aria-label={text} title={text} />
}

/** One value, with the control that its schema calls for. */
export function SettingRow({
  path,
  schema,
  label = labelOf(...path),
  choices,
  onChange,
  children,
}: SettingRowProps): ReactNode {
  const value = useValue(path)
  const set = onChange ?? ((next: unknown): void => setValue(path, next))
  const commit = (text: string): string | void => {
    const typed = parseValue(text, schema, unitOf(path))
    if (!onChange) return tryValue(path, typed)
    return typed === undefined ? NEEDS_VALUE : onChange(typed)
  }
  const unwrapped = unwrap(schema)
  const offered = choices ?? choicesOf(unwrapped)
  const field = { label, labelPosition: 'hidden' } as const

  function control(): ReactNode {
    if (offered) {
      const values = new Set(value === undefined ? offered : [...offered, value])
      const options = [...values].map((choice) => ({ value: JSON.stringify(choice), label: String(choice) }))
      return (
        <Select
          {...field}
          options={unwrapped.optional ? [{ value: UNSET, label: 'auto' }, ...options] : options}
          value={JSON.stringify(value) ?? UNSET}
          onChange={(choice) => set(choice === UNSET ? undefined : JSON.parse(choice))}
        />
      )
    }
    if (unwrapped.inner instanceof z.ZodBoolean) return <Switch {...field} value={value === true} onChange={set} />
    return (
      <DraftInput
        label={label}
        text={formatValue(value, schema)}
        placeholder={unwrapped.optional ? 'not set' : undefined}
        onCommit={commit}
      />
    )
  }

  return (
    <div className="setting" title={unwrapped.description}>
      <span className="setting-label">
        <span className="truncate">{label}</span>
        {path.length === 3 && <OverrideMark path={path} />}
      </span>
      <div className="setting-control">
        {control()}
        {children}
      </div>
    </div>
  )
}
