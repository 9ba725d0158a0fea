import { ArrowDown, ArrowUp, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../ui/index.js'
import type { KeyPath, Shape } from './schema-tools.js'
import { ObjectRows } from './SchemaForm.js'

interface OpListProps<Op extends { op: string }> {
  path: KeyPath
  ops: Op[]
  schemas: Record<Op['op'], { shape: Shape }>
  onChange: (ops: Op[]) => void
  /** What goes under the parameters of an op that holds others. `path` leads to those. */
  inner: (op: Op, position: number, path: KeyPath) => ReactNode
}

/** A card for each op, with its parameters. */
export function OpList<Op extends { op: string }>({ path, ops, schemas, onChange, inner }: OpListProps<Op>): ReactNode {
  const move = (from: number, to: number): void => onChange(ops.toSpliced(from, 1).toSpliced(to, 0, ops[from]))
  return (
    <ol className="ops">
      {ops.map((config, position) => {
        const op: Op['op'] = config.op
        // This key follows an op as it moves, and so keeps the focus on it.
        const key = `${op} ${ops.slice(0, position).filter((earlier) => earlier.op === op).length}`
        return (
          <li key={key} className="op" aria-label={op}>
            <div className="op-header">
              <span className="op-number">{position + 1}</span>
              <span className="truncate spacer" title={op}>
                {op}
              </span>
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
                onPress={() => onChange(ops.toSpliced(position, 1))}
              />
            </div>
            <ObjectRows path={[...path, position]} shape={schemas[op].shape} omit={['op', 'transforms']} />
            {'transforms' in config && inner(config, position, [...path, position, 'transforms'])}
          </li>
        )
      })}
    </ol>
  )
}
