import { FileCode } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { SerialisedError } from '../../../engine/errors/errors.js'
import type { CodeReference } from '../../../engine/hosted/reference.js'
import { openPath, reloadDataset, splitPath } from '../frame/opening.js'
import { PythonChoice } from '../tune/search/SearchOptions.js'
import { Button, EmptyState, ErrorState, ScrollArea, TextField } from '../ui/index.js'
import './code.css'

function Names({ code: { file, name: given }, error }: { code: CodeReference; error: SerialisedError }): ReactNode {
  const [typed, setTyped] = useState('')
  const names = error.details.readings ?? []
  const open = (name: string): void => openPath(`${file}:${name}`)
  return (
    <EmptyState icon={FileCode} title={`What to open in ${splitPath(file).name}?`}>
      {given
        ? error.message.split('\n')[0]
        : names.length > 0
          ? 'These look like Datasets and DataLoaders. The file has not been run.'
          : 'No Dataset or DataLoader was seen outside its functions. Add a function with no arguments that returns one, and save.'}
      <ul className="code-names" aria-label="Names">
        {names.map(({ title, summary }) => (
          <li key={title}>
            <Button variant="quiet" aria-label={title} onPress={() => open(title)}>
              <strong>{title}</strong>
              <span className="mono muted truncate">{summary}</span>
            </Button>
          </li>
        ))}
      </ul>
      <form
        className="state-actions"
        onSubmit={(event) => {
          event.preventDefault()
          if (typed.trim()) open(typed.trim())
        }}
      >
        <TextField label="Another name" width={160} value={typed} onChange={setTyped} />
        <Button type="submit" isDisabled={!typed.trim()}>
          Open
        </Button>
      </form>
    </EmptyState>
  )
}

/** Stands in for every view while a Python file has no NAME yet, or has failed. */
export function CodeNotOpen({
  code: { file, name },
  error,
}: {
  code: CodeReference
  error: SerialisedError
}): ReactNode {
  return (
    <ScrollArea label="The Python file">
      {error.details.readings ? (
        <Names code={{ file, name }} error={error} />
      ) : (
        <>
          <ErrorState
            title={`Cannot open ${[splitPath(file).name, name].filter(Boolean).join(':')}`}
            error={error}
            onRetry={reloadDataset}
            actions={name && <Button onPress={() => openPath(file)}>Choose another name</Button>}
          />
          {error.code === 'PYTHON_FAILED' && (
            <div className="code-python">
              <PythonChoice />
            </div>
          )}
        </>
      )}
    </ScrollArea>
  )
}
