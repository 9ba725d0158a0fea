import { Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Field } from '../../../engine/dataset/sample.js'
import { OP_GROUPS, opFor, type OpConfig, type OpName } from '../../../engine/ops/registry.js'
import { showError } from '../store/index.js'
import { Button, Menu, type MenuAction } from '../ui/index.js'
import { withChosenFile } from './editing.js'
import { suitedOps, withOp } from './op-catalogue.js'

interface AddOpMenuProps {
  field: Field
  /** Names the list: the field, or the op that holds it. */
  to: string
  ops: OpConfig[]
  /** All of the field's ops, with these in place of this list. */
  within: (ops: OpConfig[]) => OpConfig[]
  save: (all: OpConfig[]) => void
}

/** It opens once the loader has said which ops it would take. */
export function AddOpMenu({ field, to, ops, within, save }: AddOpMenuProps): ReactNode {
  const [offered, setOffered] = useState<OpName[]>()
  const adder = (op: OpName): MenuAction => {
    const add = (file = ''): void => save(within(withOp(ops, op, field, file)))
    const role = Object.values(opFor({ op }).paths ?? {}).at(0)
    return role ? { label: `${op}…`, run: () => withChosenFile(role, add) } : { label: op, run: () => add() }
  }
  const sections = Object.entries(OP_GROUPS).map(([title, group]) => ({
    title,
    actions: offered?.filter((op) => op in group).map(adder) ?? [],
  }))
  return (
    <Menu
      actions={sections.filter(({ actions }) => actions.length > 0)}
      isOpen={offered !== undefined}
      onOpenChange={(open) =>
        open ? void suitedOps(ops, field, within).then(setOffered, showError) : setOffered(undefined)
      }
    >
      <Button variant="quiet" size="small" icon={Plus} aria-label={`Add a transform to ${to}`}>
        Add
      </Button>
    </Menu>
  )
}
