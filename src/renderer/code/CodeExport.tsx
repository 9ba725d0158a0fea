import { FileOutput } from 'lucide-react'
import type { ReactNode } from 'react'
import { showView } from '../store/index.js'
import { useTune } from '../tune/store.js'
import { Button, EmptyState, ScrollArea } from '../ui/index.js'
import { Arguments } from './Arguments.js'

/** The user's code is already a loader. All that there is to take away is what Tune found. */
export function CodeExport(): ReactNode {
  const result = useTune(({ searches }) => searches.pytorch?.result)
  if (!result) {
    const toTune = <Button onPress={() => showView('Tune')}>Open Tune</Button>
    return (
      <EmptyState icon={FileOutput} title="Your code is the loader" actions={toTune}>
        Tune finds the arguments to paste into it. To turn it into a loader.json, run <code>batchscope adopt</code>.
      </EmptyState>
    )
  }
  return (
    <ScrollArea label="The arguments">
      <Arguments result={result} />
      <p className="muted">{result.reason}</p>
    </ScrollArea>
  )
}
