import { CloudDownload, Pause, Play } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useSource } from '../../store/index.js'
import { Button, EmptyState, ErrorState, IconButton, ProgressBar, ScrollArea } from '../../ui/index.js'
import { holdsClasses } from '../fields.js'
import { FieldSection } from './FieldSection.js'
import type { Filtering } from './HistogramChart.js'
import { useStatistics } from './StatisticsProvider.js'
import './statistics.css'

const FIELDS_AT_ONCE = 24

export function StatisticsPanel(filtering: Filtering): ReactNode {
  const { statistics, error, retry, running, paused, setPaused, start } = useStatistics()
  const { fields } = useSource()
  const [shown, setShown] = useState(FIELDS_AT_ONCE)
  if (error) return <ErrorState title="No statistics" error={error} onRetry={retry} />
  if (start) {
    return (
      <EmptyState icon={CloudDownload} title="Not measured yet">
        Statistics read every sample of the split from its server.
        <div className="state-actions">
          <Button onPress={start}>Download and measure</Button>
        </div>
      </EmptyState>
    )
  }
  // An object's other fields have no figures of their own.
  const charted = fields.filter(({ objects }) => !objects || objects.holds === 'boxes')
  const ordered = [
    ...new Set([...fields.filter(holdsClasses), ...charted.filter(({ objects }) => objects), ...charted]),
  ]
  const progress = statistics?.progress ?? { label: 'Starting', done: 0 }
  return (
    <>
      <ScrollArea label="Statistics of the split" className="statistics">
        {ordered.slice(0, shown).map((field) => (
          <FieldSection
            key={field.name}
            field={field}
            statistics={statistics?.fields.find((each) => each.field === field.name)}
            balance={statistics?.balance.find((each) => each.field === field.name)}
            {...filtering}
          />
        ))}
        {shown < ordered.length && (
          <Button variant="quiet" onPress={() => setShown(shown + FIELDS_AT_ONCE)}>
            Show more fields
          </Button>
        )}
      </ScrollArea>
      {running && (
        <div className="statistics-progress">
          <ProgressBar {...progress} label={paused ? 'Paused' : progress.label} />
          <IconButton
            icon={paused ? Play : Pause}
            label={paused ? 'Resume the statistics' : 'Pause the statistics'}
            onPress={() => setPaused(!paused)}
          />
        </div>
      )}
    </>
  )
}
