import { useState, type ReactNode } from 'react'
import { formatCount } from '../../../engine/errors/wording.js'
import { Button } from './Button.js'

const FIRST_ROWS = 12
const MORE_ROWS = 200

interface GrowingListProps<Item> {
  items: readonly Item[]
  rowClassName?: string
  row: (item: Item, position: number) => ReactNode
}

/** Shows the start of a list that may hold tens of thousands of classes, columns or keys. */
export function GrowingList<Item>({ items, rowClassName, row }: GrowingListProps<Item>): ReactNode {
  const [shown, setShown] = useState(FIRST_ROWS)
  return (
    <>
      <ul>
        {items.slice(0, shown).map((item, position) => (
          <li key={position} className={rowClassName}>
            {row(item, position)}
          </li>
        ))}
      </ul>
      {items.length > shown && (
        <Button variant="quiet" size="small" onPress={() => setShown(shown + MORE_ROWS)}>
          Show {formatCount(Math.min(MORE_ROWS, items.length - shown))} more
        </Button>
      )}
    </>
  )
}
