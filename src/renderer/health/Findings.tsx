import { CircleAlert, CircleCheck, CircleDashed, Info, TriangleAlert } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { HealthReport, KindSummary } from '../../../engine/inspect/health/report/report.js'
import { editWithUndo, excludeSamples, restoreSamples, showToast, useExcluded, useSource } from '../store/index.js'
import { Button, EmptyState } from '../ui/index.js'
import { FindingList } from './FindingList.js'
import { Groups } from './groups.js'

const SEVERITY_ICONS = { error: CircleAlert, warning: TriangleAlert, note: Info }

function Group({ summary, groups }: { summary: KindSummary; groups: Groups }): ReactNode {
  const { kind, title, advice, count, listed, aboutClass } = summary
  const excluded = useExcluded()
  const { code } = useSource()
  const surplus = useMemo(() => groups.surplus(kind, excluded), [groups, kind, excluded])
  const excludeGroup = (): void => {
    groups.noteExcluded(kind, surplus)
    editWithUndo(`Excluded ${plural(surplus.length, 'sample')}`, () => excludeSamples(surplus))
  }
  const restoreGroup = (): void => {
    const keys = groups.restorable(kind, excluded)
    if (keys.length > 0) editWithUndo(`Restored ${plural(keys.length, 'sample')}`, () => restoreSamples(keys))
    else showToast({ tone: 'info', message: 'Other groups exclude these samples too.\nRestore them one by one.' })
  }
  const spared = surplus.length === 0 && !groups.findings(kind).some(({ key }) => excluded.has(key))
  return (
    <>
      <div className="health-group">
        <div className="health-text">
          <h2>{title}</h2>
          <p className="muted">
            {advice}
            {listed < count && ` Only ${formatCount(listed)} of the ${formatCount(count)} are listed.`}
          </p>
        </div>
        {!aboutClass && !code && !spared && (
          <Button onPress={surplus.length > 0 ? excludeGroup : restoreGroup}>
            {surplus.length > 0 ? `Exclude ${plural(surplus.length, 'sample')}` : 'Restore group'}
          </Button>
        )}
      </div>
      <FindingList summary={summary} findings={groups.findings(kind)} surplus={new Set(surplus)} />
    </>
  )
}

export function Findings({ report }: { report: HealthReport }): ReactNode {
  const { kinds, complete } = report
  const groups = useMemo(() => new Groups(report.findings), [report])
  if (kinds.length === 0) {
    return complete ? (
      <EmptyState icon={CircleCheck} title="No problems found">
        Every sample was decoded, and passed every check.
      </EmptyState>
    ) : (
      <EmptyState icon={CircleDashed} title="The scan is not complete">
        Nothing turned up in the part that it covered, which says nothing about the rest.
      </EmptyState>
    )
  }
  return (
    <Tabs className="health-findings" orientation="vertical">
      <TabList className="health-kinds" aria-label="Kinds of finding">
        {kinds.map(({ kind, title, severity, count }) => {
          const Icon = SEVERITY_ICONS[severity]
          return (
            <Tab key={kind} id={kind} className="health-kind">
              <Icon className={`health-${severity}`} role="img" aria-label={severity} aria-hidden={false} />
              <span className="truncate">{title}</span>
              <span className="muted">{formatCount(count)}</span>
            </Tab>
          )
        })}
      </TabList>
      {kinds.map((summary) => (
        <TabPanel key={summary.kind} id={summary.kind} className="health-panel">
          <Group summary={summary} groups={groups} />
        </TabPanel>
      ))}
    </Tabs>
  )
}
