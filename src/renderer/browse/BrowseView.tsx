import { ChartColumn, MousePointerClick, Search } from 'lucide-react'
import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react'
import { call } from '../ipc.js'
import { focusOf } from '../objects/filter-focus.js'
import { ObjectFocus } from '../objects/layers.js'
import { LayersButton } from '../objects/LayersButton.js'
import { setSplit, useExcluded, useSource, useViewActive } from '../store/index.js'
import { EmptyState, IconButton, Select, TextField, Toolbar, useQuery } from '../ui/index.js'
import { SampleDetail } from './detail/SampleDetail.js'
import type { BrowseField } from './fields.js'
import { JumpBox } from './JumpBox.js'
import { toggleFilter, withFilter } from './query/filter-list.js'
import { FilterButton, QueryChips, SortButton } from './query/QueryControls.js'
import { useBrowseQuery } from './query/use-browse-query.js'
import type { Cursor } from './samples/use-cursor.js'
import { SamplesArea } from './SamplesArea.js'
import { useRequestedSample } from './show-in-browse.js'
import { SidePanel, type PanelState } from './SidePanel.js'
import { StatisticsPanel } from './statistics/StatisticsPanel.js'
import { StatisticsProvider } from './statistics/StatisticsProvider.js'
import './browse.css'

/** Where Control and a letter put the focus. */
const SHORTCUTS: Partial<Record<string, string>> = { f: '.browse-search input', g: '.browse-jump input' }

function useBrowseFields(): BrowseField[] {
  const { split, fields } = useSource()
  const { data } = useQuery(split, () => call('browse.measures', split))
  return useMemo(() => fields.map((field, at) => ({ ...field, measures: data?.[at] ?? [] })), [fields, data])
}

function Browser(): ReactNode {
  const { split, splits, length } = useSource()
  const active = useViewActive('Browse')
  const fields = useBrowseFields()
  const browse = useBrowseQuery()
  const { query, setFilters, setSort } = browse
  const selection = browse.selection?.id
  const count = browse.selection?.length ?? length
  const focus = useMemo(() => focusOf(query.filters, fields), [query.filters, fields])
  const excluded = useExcluded()
  const root = useRef<HTMLDivElement>(null)
  const scroller = useRef<HTMLDivElement>(null)
  const [panel, setPanel] = useState<PanelState>({ open: true, tab: 'statistics', large: false })
  const [lastCursor, setCursor] = useState<Cursor & { split: string; selection?: number }>()
  // A position means nothing in another order.
  const cursor = lastCursor?.split === split && lastCursor.selection === selection ? lastCursor : undefined
  const { large } = panel
  if (large && !cursor) setPanel({ ...panel, large: false })

  const onMove = (position: number, jumped?: boolean): void => setCursor({ split, selection, position, jumped })
  const onOpen = useCallback(
    (position: number, enlarge = false) => {
      setCursor({ split, selection, position })
      setPanel((before) => ({ open: true, tab: 'sample', large: enlarge && !before.large }))
    },
    [split, selection],
  )

  const { request } = useRequestedSample()
  const showRequested = useEffectEvent(() => {
    if (!request) return
    useRequestedSample.setState({ request: undefined })
    browse.clear()
    setCursor({ split: request.split, position: request.index, jumped: true })
    setPanel({ open: true, tab: 'sample', large: false })
  })
  useEffect(() => showRequested(), [request])

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const shortcut = event.ctrlKey || event.metaKey ? SHORTCUTS[event.key] : undefined
    if (shortcut) root.current?.querySelector<HTMLInputElement>(shortcut)?.select()
    if (event.key !== 'Escape' || !large) return
    setPanel({ ...panel, large: false })
    scroller.current?.focus()
  })
  useEffect(() => {
    if (!active) return
    window.addEventListener('keydown', onKeyDown)
    return () => window.removeEventListener('keydown', onKeyDown)
  }, [active])

  const splitNames = Object.keys(splits)
  return (
    <ObjectFocus value={focus}>
      <div className="browse" ref={root}>
        <div className="browse-main">
          <Toolbar label="Browse">
            {splitNames.length > 1 && (
              <Select
                label="Split"
                labelPosition="hidden"
                width={96}
                options={splitNames}
                value={split}
                onChange={setSplit}
              />
            )}
            <div className="browse-search">
              <TextField
                label="Search"
                labelPosition="hidden"
                placeholder="Search"
                icon={<Search aria-hidden />}
                width={168}
                value={browse.search}
                onChange={browse.setSearch}
              />
            </div>
            <FilterButton fields={fields} onSubmit={(filter) => setFilters(withFilter(query.filters, filter))} />
            <SortButton fields={fields} onSort={setSort} />
            <LayersButton size="medium" />
            <span className="spacer" />
            <JumpBox selection={selection} onJump={(position) => onMove(position, true)} />
            {!panel.open && (
              <IconButton
                icon={ChartColumn}
                label="Show statistics"
                onPress={() => setPanel({ open: true, tab: 'statistics', large: false })}
              />
            )}
          </Toolbar>
          <QueryChips fields={fields} query={query} onFilters={setFilters} onSort={setSort} />
          <SamplesArea {...{ fields, browse, selection, count, cursor, excluded, scroller, onMove, onOpen }} />
        </div>
        {panel.open && (
          <SidePanel
            state={panel}
            canEnlarge={cursor !== undefined}
            onChange={(changes) => setPanel({ ...panel, ...changes })}
            statistics={
              <StatisticsPanel
                filters={query.filters}
                onToggle={(filter) => setFilters(toggleFilter(query.filters, filter))}
              />
            }
            sample={
              cursor ? (
                <SampleDetail key={split} {...{ selection, count, excluded, onMove }} position={cursor.position} />
              ) : (
                <EmptyState icon={MousePointerClick} title="No sample chosen">
                  Click one, or use the arrow keys.
                </EmptyState>
              )
            }
          />
        )}
      </div>
    </ObjectFocus>
  )
}

export function BrowseView(): ReactNode {
  return (
    <StatisticsProvider>
      <Browser />
    </StatisticsProvider>
  )
}
