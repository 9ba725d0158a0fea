import { ArrowDownWideNarrow, ArrowUpDown, ArrowUpNarrowWide, ListFilter, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Dialog, DialogTrigger, Popover } from 'react-aria-components'
import type { Filter, Query, Sort } from '../../../../engine/inspect/query/query-types.js'
import { Button, IconButton, Menu } from '../../ui/index.js'
import { measureName, type BrowseField } from '../fields.js'
import { describeFilter, fingerprint } from './filter-list.js'
import { FilterForm, type FilterFormProps } from './FilterForm.js'
import { sortsOf } from './sorts.js'
import './query.css'

export function FilterButton({ onSubmit, ...props }: FilterFormProps): ReactNode {
  return (
    <DialogTrigger>
      <Button icon={ListFilter}>Filter</Button>
      <Popover className="popover" offset={4} placement="bottom start">
        <Dialog aria-label="Add a filter" className="filter-dialog">
          {({ close }) => (
            <FilterForm
              {...props}
              onSubmit={(filter) => {
                onSubmit(filter)
                close()
              }}
            />
          )}
        </Dialog>
      </Popover>
    </DialogTrigger>
  )
}

export function SortButton({ fields, onSort }: { fields: BrowseField[]; onSort: (sort?: Sort) => void }): ReactNode {
  const sorts = fields.flatMap((field) =>
    sortsOf(field).map((sort) => ({
      label: measureName(field, sort.measure),
      run: () => onSort({ ...sort, descending: false }),
    })),
  )
  return (
    <Menu actions={[{ label: 'Index order', run: () => onSort(undefined) }, 'separator', ...sorts]}>
      <Button icon={ArrowUpDown} isDisabled={sorts.length === 0}>
        Sort
      </Button>
    </Menu>
  )
}

function Chip({
  words: [subject, condition],
  onRemove,
  children,
}: {
  words: [string, string]
  onRemove: () => void
  children?: ReactNode
}): ReactNode {
  return (
    <li className="chip">
      <span className="truncate" title={`${subject} ${condition}`}>
        <bdi>{subject}</bdi> <strong>{condition}</strong>
      </span>
      {children}
      <IconButton size="small" icon={X} label={`Remove ${subject} ${condition}`} onPress={onRemove} />
    </li>
  )
}

interface QueryChipsProps {
  fields: BrowseField[]
  query: Query
  onFilters: (filters: Filter[]) => void
  onSort: (sort?: Sort) => void
}

/** The filters and the sort in force, each of which can be removed. */
export function QueryChips({ fields, query: { filters, sort }, onFilters, onSort }: QueryChipsProps): ReactNode {
  if (filters.length === 0 && !sort) return null
  const sorted = fields.find(({ name }) => name === sort?.field)
  return (
    <ul className="chips" aria-label="Filters and sort">
      {filters.map((filter) => {
        const field = fields.find(({ name }) => name === filter.field)
        const remove = (): void => onFilters(filters.filter((other) => other !== filter))
        return field && <Chip key={fingerprint(filter)} words={describeFilter(filter, field)} onRemove={remove} />
      })}
      {sort && sorted && (
        <Chip words={['sorted by', measureName(sorted, sort.measure)]} onRemove={() => onSort(undefined)}>
          <IconButton
            size="small"
            icon={sort.descending ? ArrowDownWideNarrow : ArrowUpNarrowWide}
            label={sort.descending ? 'Sort ascending' : 'Sort descending'}
            onPress={() => onSort({ ...sort, descending: !sort.descending })}
          />
        </Chip>
      )}
    </ul>
  )
}
