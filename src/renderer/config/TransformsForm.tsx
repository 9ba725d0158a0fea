import { ArrowDown, ArrowUp, Plus, X } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import type { OpConfig } from '../../../engine/ops/registry.js'
import { opSchemas } from '../../../engine/ops/schemas.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { sameJson } from '../../../engine/config/same-json.js'
import { Button, IconButton, Menu } from '../ui/index.js'
import { AddOpMenu } from './AddOpMenu.js'
import { setValue, useValue } from './editing.js'
import type { KeyPath } from './schema-tools.js'
import { Group, ObjectRows } from './SchemaForm.js'

const NO_OPS: OpConfig[] = []

/** It follows its own ops in the store, so an edit elsewhere need not render its many controls. */
const Pipeline = memo(function Pipeline({
  path,
  name,
  field,
}: {
  path: KeyPath
  name: string
  field?: Field
}): ReactNode {
  const ops = useValue<OpConfig[]>(path) ?? NO_OPS
  const save = (next: unknown[]): void => setValue(path, next.length > 0 ? next : undefined)
  const move = (from: number, to: number): void => save(ops.toSpliced(from, 1).toSpliced(to, 0, ops[from]))
  return (
    <Group title={name} path={path} actions={field && <AddOpMenu field={field} ops={ops} onChange={save} />}>
      {field?.mask === true && ops.length === 0 && <p className="muted">Follows its image.</p>}
      <ol className="ops">
        {ops.map(({ op }, position) => (
          // This key follows an op as it moves, and so keeps the focus on it.
          <li
            key={`${op} ${ops.slice(0, position).filter((earlier) => earlier.op === op).length}`}
            className="op"
            aria-label={op}
          >
            <div className="op-header">
              <span className="op-number">{position + 1}</span>
              <span className="truncate spacer">{op}</span>
              <IconButton
                size="small"
                icon={ArrowUp}
                label={`Move ${op} up`}
                isDisabled={position === 0}
                onPress={() => move(position, position - 1)}
              />
              <IconButton
                size="small"
                icon={ArrowDown}
                label={`Move ${op} down`}
                isDisabled={position === ops.length - 1}
                onPress={() => move(position, position + 1)}
              />
              <IconButton
                size="small"
                icon={X}
                label={`Remove ${op}`}
                onPress={() => save(ops.toSpliced(position, 1))}
              />
            </div>
            <ObjectRows path={[...path, position]} shape={opSchemas[op].shape} omit={['op']} />
          </li>
        ))}
      </ol>
    </Group>
  )
}, sameJson)

/** Media fields always have a pipeline on show. A table's many columns get one when asked. */
export function TransformsForm({ path, fields }: { path: KeyPath; fields: Field[] }): ReactNode {
  const transforms = useValue<Record<string, OpConfig[]>>(path) ?? {}
  const [asked, setAsked] = useState<string[]>([])
  const media = fields.filter(({ kind }) => kind === 'image' || kind === 'audio').map(({ name }) => name)
  const shown = new Set([...Object.keys(transforms), ...media, ...asked])
  const rest = fields.filter(({ name }) => !shown.has(name))
  return (
    <>
      {[...shown].map((name) => (
        <Pipeline key={name} path={[...path, name]} name={name} field={fields.find((field) => field.name === name)} />
      ))}
      {rest.length > 0 && (
        <Menu
          actions={rest.map(({ name, kind }) => ({ label: name, detail: kind, run: () => setAsked([...asked, name]) }))}
        >
          <Button variant="quiet" size="small" icon={Plus}>
            Transform {shown.size > 0 ? 'another' : 'a'} field
          </Button>
        </Menu>
      )}
    </>
  )
}
