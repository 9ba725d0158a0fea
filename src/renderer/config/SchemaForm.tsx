import { Plus, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { z } from 'zod'
import { Button, IconButton } from '../ui/index.js'
import { DraftInput } from './DraftInput.js'
import { setValue, useValue } from './editing.js'
import { labelOf, starterValue, unwrap, type KeyPath, type Schema, type Shape } from './schema-tools.js'
import { OverrideMark, SettingRow } from './SettingRow.js'

interface FormProps {
  path: KeyPath
  schema: Schema
}

/** A titled block of rows. */
export function Group({
  title,
  hint,
  path = [],
  actions,
  children,
}: {
  title: string
  hint?: string
  path?: KeyPath
  actions?: ReactNode
  children?: ReactNode
}): ReactNode {
  return (
    <div className="setting-group" role="group" aria-label={title}>
      <div className="setting-group-header" title={hint}>
        <span className="truncate">{title}</span>
        <OverrideMark path={path} />
        <span className="spacer" />
        {actions}
      </div>
      {children}
    </div>
  )
}

/** The rows for an object's keys, but for those that the caller draws itself. */
export function ObjectRows({ path, shape, omit = [] }: { path: KeyPath; shape: Shape; omit?: string[] }): ReactNode {
  return Object.entries(shape)
    .filter(([key]) => !omit.includes(key))
    .map(([key, schema]) => <SchemaForm key={key} path={[...path, key]} schema={schema} />)
}

/** Written by the tuner, and nothing to edit. */
const HIDDEN_KEYS = ['measured']

function ObjectForm({ path, schema }: FormProps): ReactNode {
  const { inner, optional, description } = unwrap(schema)
  const isSet = useValue(path) !== undefined
  const toggle = (
    <Button variant="quiet" size="small" onPress={() => setValue(path, isSet ? undefined : starterValue(schema))}>
      {isSet ? 'Clear' : 'Set'}
    </Button>
  )
  return (
    <Group title={labelOf(...path)} hint={description} path={path} actions={optional && toggle}>
      {isSet && <ObjectRows path={path} shape={(inner as z.ZodObject<Shape>).shape} omit={HIDDEN_KEYS} />}
    </Group>
  )
}

/** A map from field names to values. An entry joins the config once it has both a name and a valid value. */
function RecordForm({ path, schema }: FormProps): ReactNode {
  const { inner, optional, description } = unwrap(schema)
  const entries = useValue<Record<string, unknown>>(path) ?? {}
  const [adding, setAdding] = useState<{ name: string }>()
  if (adding && Object.hasOwn(entries, adding.name)) setAdding(undefined)
  const title = labelOf(...path)
  const valueSchema = (inner as z.ZodRecord).valueType as Schema
  const remove = (name: string): void => {
    if (name === adding?.name) return setAdding(undefined)
    if (optional && Object.keys(entries).length === 1) setValue(path, undefined)
    else setValue([...path, name], undefined)
  }
  const names = [
    ...Object.keys(entries),
    ...(adding?.name && !Object.hasOwn(entries, adding.name) ? [adding.name] : []),
  ]
  return (
    <Group
      title={title}
      hint={description}
      path={path}
      actions={
        <IconButton
          size="small"
          icon={Plus}
          label={`Add to ${title.toLowerCase()}`}
          onPress={() => setAdding({ name: '' })}
        />
      }
    >
      {names.map((name) => (
        <SettingRow key={name} path={[...path, name]} schema={valueSchema} label={name}>
          <IconButton size="small" icon={X} label={`Remove ${name}`} onPress={() => remove(name)} />
        </SettingRow>
      ))}
      {adding?.name === '' && (
        <DraftInput
          label="Field name"
          placeholder="Field name, then Enter"
          text=""
          onCommit={(name) => setAdding({ name })}
        />
      )}
    </Group>
  )
}

/** The controls for any part of the config, worked out from its schema, so that a new key needs no work here. */
export function SchemaForm(props: FormProps): ReactNode {
  const { inner } = unwrap(props.schema)
  if (inner instanceof z.ZodObject) return <ObjectForm {...props} />
  return inner instanceof z.ZodRecord ? <RecordForm {...props} /> : <SettingRow {...props} />
}
