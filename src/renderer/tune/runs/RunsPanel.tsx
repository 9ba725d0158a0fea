import { History, Radar, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { figure } from '../../../../engine/errors/wording.js'
import type { RunRecord } from '../../../../engine/service/tune/history.js'
import { call } from '../../ipc.js'
import { showError, showToast } from '../../store/index.js'
import { Checkbox, EmptyState, ErrorState, IconButton, Section, useQuery } from '../../ui/index.js'
import { showRun } from '../../watch/store.js'
import { runsChanged, useTune } from '../store.js'
import { Comparison } from './Comparison.js'
import { RunSettings } from './RunSettings.js'
import { datasetName, kindName, stepText, timeText } from './wording.js'

async function deleteRun(run: RunRecord): Promise<void> {
  await call('tune.deleteRun', run.id)
  runsChanged()
  const restore = (): void => void call('tune.restoreRun', run.id).then(runsChanged, showError)
  const message = `Deleted the ${kindName(run)} run of ${timeText(run)}`
  showToast({ tone: 'success', message, action: { label: 'Undo', run: restore } })
}

export function RunsPanel(): ReactNode {
  const revision = useTune((state) => state.runsRevision)
  const { latest: runs, error, retry } = useQuery(revision, () => call('tune.runs'))
  const [picked, setPicked] = useState<string[]>()
  if (error) return <ErrorState error={error} onRetry={retry} />
  if (!runs) return null
  if (runs.length === 0) {
    return (
      <EmptyState icon={History} title="No runs yet">
        Live runs, searches and watched scripts are kept here across restarts, and any two can be compared.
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
                {['Run', 'Settings', 'Step', 'Samples/s'].map((name) => (
                  <th key={name}>{name}</th>
                ))}
                <th>
                  <span className="visually-hidden">Actions</span>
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
                    <p className="tune-origin muted" title={run.dataset}>
                      {kindName(run)} · {datasetName(run)}
                    </p>
                  </td>
                  <td className="tune-wrap">
                    <RunSettings {...run.settings} />
                  </td>
                  <td>{stepText(run)}</td>
                  <td>{figure(run.samplesPerSecond)}</td>
                  <td style={{ textAlign: 'right' }}>
                    {run.kind === 'watch' && (
                      <IconButton
                        size="small"
                        label={`Show the run of ${timeText(run)}`}
                        icon={Radar}
                        onPress={() => showRun(run.id)}
                      />
                    )}
                    <IconButton
                      size="small"
                      label={`Delete the run of ${timeText(run)}`}
                      icon={Trash2}
                      onPress={() => void deleteRun(run).catch(showError)}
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
