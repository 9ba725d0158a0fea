import { History, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { figure } from '../../../../engine/errors/wording.js'
import { call } from '../../ipc.js'
import { showError } from '../../store/index.js'
import { Badge, Checkbox, EmptyState, ErrorState, IconButton, Section, useQuery } from '../../ui/index.js'
import { useTune } from '../store.js'
import { Comparison } from './Comparison.js'
import { datasetName, KIND_NAMES, settingsText, timeText } from './wording.js'

export function RunsPanel(): ReactNode {
  const jobsEnded = useTune((state) => state.jobsEnded)
  const { latest: runs, error, retry } = useQuery(jobsEnded, () => call('tune.runs'))
  const [picked, setPicked] = useState<string[]>()
  if (error) return <ErrorState error={error} onRetry={retry} />
  if (!runs) return null
  if (runs.length === 0) {
    return (
      <EmptyState icon={History} title="No runs yet">
        Live runs and searches are kept here across restarts, and any two can be compared.
      </EmptyState>
    )
  }
  // Oldest first, so that the comparison reads as before and after.
  const compared = (picked ? runs.filter(({ id }) => picked.includes(id)) : runs.slice(0, 2)).toReversed()
  const pick = (id: string, on: boolean): void => {
    const others = (picked ?? compared.map((run) => run.id)).filter((other) => other !== id)
    setPicked(on ? [...others.slice(-1), id] : others)
  }
  return (
    <>
      <Section title="Saved runs" detail="Tick any two to compare them">
        <div className="tune-runs">
          <table className="tune-table">
            <thead>
              <tr>
                {['Run', 'Kind', 'Dataset', 'Settings', 'Samples/s'].map((name) => (
                  <th key={name}>{name}</th>
                ))}
                <th>
                  <span className="visually-hidden">Delete</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {runs.map((run) => (
                <tr key={run.id}>
                  <td>
                    <Checkbox
                      label={timeText(run)}
                      value={compared.includes(run)}
                      onChange={(on) => pick(run.id, on)}
                    />
                  </td>
                  <td>
                    <Badge>{KIND_NAMES[run.kind]}</Badge>
                  </td>
                  <td className="tune-dataset truncate" title={run.dataset}>
                    {datasetName(run)}
                  </td>
                  <td className="tune-wrap">{settingsText(run)}</td>
                  <td>{figure(run.samplesPerSecond)}</td>
                  <td>
                    <IconButton
                      size="small"
                      label={`Delete the run of ${timeText(run)}`}
                      icon={Trash2}
                      onPress={() => void call('tune.deleteRun', run.id).then(retry, showError)}
                    />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </Section>
      {compared.length === 2 && <Comparison first={compared[0]} second={compared[1]} />}
    </>
  )
}
