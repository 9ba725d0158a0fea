import type { ReactNode } from 'react'
import type { WatchedRun } from '../../../engine/service/calls/watch.js'
import type { WatchedLoader, WatchFinding } from '../../../engine/watch/report.js'
import { Button, Callout } from '../ui/index.js'
import { AdoptButton } from './Adopt.js'

function Change({ text }: { text: string }): ReactNode {
  const [change, gain] = text.split(/(?=Expect \S+ the speed\.$)/)
  return (
    <li>
      {change}
      <span className="watch-gain">{gain}</span>
    </li>
  )
}

export function Verdict({ run, loader }: { run: WatchedRun; loader: WatchedLoader }): ReactNode {
  const { waiting, headline, evidence, changes } = loader.verdict
  return (
    <div className="watch-verdict" role="group" aria-label="Verdict">
      <Callout tone={waiting ? 'warning' : 'success'} actions={<AdoptButton run={run} loader={loader} />}>
        <strong>{headline}</strong> {evidence}
        {changes.length > 0 && (
          <ul className="watch-changes">
            {changes.map(({ text }, at) => (
              <Change key={at} text={text} />
            ))}
          </ul>
        )}
      </Callout>
    </div>
  )
}

function titleOf({ kind }: WatchFinding): string {
  return `${kind[0].toUpperCase()}${kind.slice(1).replaceAll('-', ' ')}.`
}

interface FindingsProps {
  loaders: WatchedLoader[]
  shown: WatchedLoader
  onLoader: (name: string) => void
}

/** Those of every loader, so that a bug in one that is not on view is not missed. */
export function Findings({ loaders, shown, onLoader }: FindingsProps): ReactNode {
  const all = loaders.flatMap(({ name, findings }) => findings.map((finding) => ({ name, finding })))
  if (all.length === 0) return null
  return (
    <div className="watch-stack" role="group" aria-label="Findings">
      {all.map(({ name, finding }, at) => (
        <Callout
          key={at}
          tone="danger"
          actions={
            name !== shown.name && (
              <Button size="small" onPress={() => onLoader(name)}>
                Show {name}
              </Button>
            )
          }
        >
          <strong>{titleOf(finding)}</strong> {finding.message} {finding.fix}
        </Callout>
      ))}
    </div>
  )
}
