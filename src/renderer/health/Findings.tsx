import { CircleAlert, CircleCheck, CircleDashed, Info, TriangleAlert } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { HealthReport, KindSummary } from '../../../engine/inspect/health/report/report.js'
import { excludeSamples, restoreSamples, showToast, useExcluded } from '../store/index.js'
import { Button, EmptyState } from '../ui/index.js'
import { FindingList } from './FindingList.js'
import { surplusKeys } from './surplus.js'

const SEVERITY_ICONS = { error: CircleAlert, warning: TriangleAlert, note: Info }

function Group({ summary, report }: { summary: KindSummary; report: HealthReport }): ReactNode {
  const { kind, title, advice, count, listed, aboutClass } = summary
  const excluded = useExcluded()
  const findings = useMemo(() => report.findings.filter((finding) => finding.kind === kind), [report, kind])
  const surplus = useMemo(() => surplusKeys(findings, excluded), [findings, excluded])
  const excludeGroup = (): void => {
    excludeSamples(surplus)
    const action = { label: 'Undo', run: () => restoreSamples(surplus) }
    showToast({ tone: 'success', message: `Excluded ${plural(surplus.length, 'sample')}`, action })
  }
  const restoreGroup = (): void => restoreSamples(findings.map(({ key }) => key))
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
        {!aboutClass && (
          <Button onPress={surplus.length > 0 ? excludeGroup : restoreGroup}>
            {surplus.length > 0 ? `Exclude ${plural(surplus.length, 'sample')}` : 'Restore group'}
          </Button>
        )}
      </div>
      <FindingList summary={summary} findings={findings} />
    </>
  )
}

export function Findings({ report }: { report: HealthReport }): ReactNode {
  const { kinds, complete } = report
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
          <Group summary={summary} report={report} />
        </TabPanel>
      ))}
    </Tabs>
  )
}
