import { useEffect, useMemo, useState } from 'react'
import type { Progress } from '../../../../engine/runtime/task.js'
import type { Filter, Query, Sort } from '../../../../engine/inspect/query/query-types.js'
import type { Selection } from '../../../../engine/service/calls/browse.js'
import { call } from '../../ipc.js'
import { useSource } from '../../store/index.js'
import { useSessionState } from '../../store/session-state.js'
import { useQuery, type Query as Loading } from '../../ui/index.js'
import { fingerprint } from './filter-list.js'

const TYPING_PAUSE_MS = 200

export interface BrowseQuery {
  /** The filters and sort that have chips. The search box adds one more filter. */
  query: Query
  search: string
  setFilters: (filters: Filter[]) => void
  setSort: (sort?: Sort) => void
  setSearch: (text: string) => void
  clear: () => void
  /** What to show: the last result while the next one loads, and undefined for the whole split in index order. */
  selection?: Selection
  status: Loading<unknown, Progress>
}

/** The filters, search and sort. They outlast a change of split, for the fields that the new split has. */
export function useBrowseQuery(): BrowseQuery {
  const { split, fields, decode } = useSource()
  const [allFilters, setFilters] = useSessionState<Filter[]>('filters', [])
  const [anySort, setSort] = useSessionState<Sort | undefined>('sort', undefined)
  const [search, setSearch] = useSessionState('search', '')
  const [settledSearch, settleSearch] = useState(search.trim())
  useEffect(() => {
    const timer = setTimeout(() => settleSearch(search.trim()), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [search])

  const query = useMemo(() => {
    const applies = ({ field }: { field?: string }): boolean => fields.some(({ name }) => name === field)
    return { filters: allFilters.filter(applies), sort: anySort && applies(anySort) ? anySort : undefined }
  }, [fields, allFilters, anySort])
  const text = search === '' ? '' : settledSearch
  const filters: Filter[] = text === '' ? query.filters : [...query.filters, { kind: 'text', text }]
  const whole = { filters, sort: query.sort }
  const status = useQuery([split, decode[split], fingerprint(whole)], async (options) => ({
    split,
    selection:
      filters.length > 0 || whole.sort ? await call('browse.query', { split, query: whole }, options) : undefined,
  }))
  const plain = filters.length === 0 && !whole.sort
  return {
    query,
    search,
    setFilters,
    setSort,
    setSearch,
    clear() {
      setFilters([])
      setSort(undefined)
      setSearch('')
    },
    selection: plain || status.latest?.split !== split ? undefined : status.latest.selection,
    status: { ...status, loading: status.loading && !plain },
  }
}
