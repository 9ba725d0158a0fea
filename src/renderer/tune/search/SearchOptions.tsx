import { useState, type ReactNode } from 'react'
import { call } from '../../ipc.js'
import { useDataset } from '../../store/index.js'
import { Button, TextField, useQuery } from '../../ui/index.js'
import { setList, useTune, type SearchKind, type TypedLists } from '../store.js'
import { requestFor } from './request.js'

export function PythonChoice(): ReactNode {
  const [request, setRequest] = useState<{ action: 'show' | 'choose' | 'detect'; count: number }>({
    action: 'show',
    count: 0,
  })
  const { data, error } = useQuery(request, ({ signal }) => call('tune.python', request.action, { signal }))
  const ask = (action: typeof request.action) => () => setRequest({ action, count: request.count + 1 })
  const problem = (data?.problem ?? error?.message)?.split('\n')[0]
  return (
    <div className="tune-options" role="group" aria-label="Python">
      <span className="muted">Python</span>
      <span className={problem ? 'tune-problem' : 'mono truncate'} title={data?.executable}>
        {problem ?? data?.executable ?? 'Looking…'}
      </span>
      <Button size="small" onPress={ask('choose')}>
        Choose…
      </Button>
      {data?.chosen && (
        <Button size="small" variant="quiet" onPress={ask('detect')}>
          Detect
        </Button>
      )}
    </div>
  )
}

/** What only this kind of search asks for. */
export function SearchOptions({ kind }: { kind: SearchKind }): ReactNode {
  const { batchSize } = useDataset().settings
  const lists = useTune((state) => state.lists)
  if (kind === 'devices') return null
  if (kind === 'pytorch') return <PythonChoice />
  const field = (name: keyof TypedLists, label: string, placeholder?: string): ReactNode => (
    <TextField {...{ label, placeholder, width: 130, value: lists[name] }} onChange={(text) => setList(name, text)} />
  )
  return (
    <div className="tune-options">
      {kind === 'auto' && field('batchSizes', 'Batch sizes to try', `Only ${batchSize}`)}
      {kind === 'sweep' && field('workers', 'Workers to try')}
      {kind === 'sweep' && field('prefetch', 'Prefetch to try')}
      {requestFor(kind, lists) ? (
        kind === 'auto' && (
          <span className="muted tune-roomy">Batch size changes the training, so others are tried only if listed.</span>
        )
      ) : (
        <span className="tune-problem" role="alert">
          Give up to 16 whole numbers, such as 2, 4, 8.
        </span>
      )}
    </div>
  )
}
