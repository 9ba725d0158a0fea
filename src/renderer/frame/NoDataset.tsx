import { FileText, FolderOpen, Globe, History } from 'lucide-react'
import type { ReactNode } from 'react'
import { codeOf } from '../../../engine/hosted/reference.js'
import { CodeNotOpen } from '../code/CodeNotOpen.js'
import { useMachine } from '../store/remote.js'
import { useWorkspace } from '../store/workspace.js'
import { Button, EmptyState, ErrorState, LoadingState } from '../ui/index.js'
import {
  cancelOpening,
  chooseFile,
  chooseFolder,
  chooseUrl,
  openDemo,
  openDetectionDemo,
  openPath,
  reloadDataset,
  splitPath,
} from './opening.js'
import { Question } from './Question.js'

/** Stands in for every view until a dataset is open. */
export function NoDataset(): ReactNode {
  const { status, name, recent, config } = useWorkspace()
  const machine = useMachine()
  const code = config && codeOf(config.dataset)
  const choices = (
    <>
      <Button icon={FolderOpen} variant={status.phase === 'empty' ? 'primary' : 'secondary'} onPress={chooseFolder}>
        Open folder…
      </Button>
      <Button icon={FileText} onPress={chooseFile}>
        Open file…
      </Button>
      <Button icon={Globe} onPress={chooseUrl}>
        Open URL…
      </Button>
    </>
  )
  if (status.phase === 'failed' && code) return <CodeNotOpen code={code} error={status.error} />
  if (status.phase === 'failed') {
    const { error } = status
    const { readings, path } = error.details
    if (readings) return <Question name={name} message={error.message} readings={readings} />
    // A lost exclusion has buttons of its own.
    const actions = path === 'dataset.exclude' ? undefined : choices
    return <ErrorState title={`Cannot open ${name}`} error={error} onRetry={reloadDataset} actions={actions} />
  }
  if (status.phase !== 'empty') {
    const progress = status.phase === 'opening' ? status.progress : undefined
    return <LoadingState label={`Opening ${name}`} progress={progress} onCancel={cancelOpening} />
  }
  return (
    <EmptyState icon={FolderOpen} title="Open a dataset">
      {machine
        ? `Choose a folder, a data file, a loader.json or a Python file on ${machine}.`
        : 'Drop a folder, a data file, a loader.json or a Python file anywhere in this window.'}
      <div className="state-actions">{choices}</div>
      <div className="state-actions">
        <Button variant="quiet" onPress={openDemo}>
          Try the demo
        </Button>
        <Button variant="quiet" onPress={openDetectionDemo}>
          Try the detection demo
        </Button>
      </div>
      {recent.length > 0 && (
        <section className="recent-list" aria-label="Recent">
          <h3>Recent</h3>
          {recent.slice(0, 6).map((path) => (
            <Button key={path} variant="quiet" icon={History} onPress={() => openPath(path)}>
              <strong>{splitPath(path).name}</strong>
              <span className="truncate">{splitPath(path).folder}</span>
            </Button>
          ))}
        </section>
      )}
    </EmptyState>
  )
}
