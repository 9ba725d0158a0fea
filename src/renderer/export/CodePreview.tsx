import { useMemo, type ReactNode } from 'react'
import type { ExportFile } from '../../../engine/export/types.js'
import { highlight } from './highlight.js'

/** A list of a million exclusions would freeze the page. */
const MOST_CHARACTERS = 60_000

export function CodePreview({ file: { name, text } }: { file: ExportFile }): ReactNode {
  const lines = useMemo(() => highlight(name, text.slice(0, MOST_CHARACTERS).trimEnd()), [name, text])
  return (
    <div className="export-code" role="region" aria-label={`Preview of ${name}`} tabIndex={0}>
      <pre>
        {lines.map((tokens, line) => (
          <span key={line} className="export-line">
            {tokens.map((token, at) => (
              <span key={at} className={token.kind && `export-${token.kind}`}>
                {token.text}
              </span>
            ))}
            {'\n'}
          </span>
        ))}
      </pre>
      {text.length > MOST_CHARACTERS && (
        <p className="export-cut muted">The preview stops here. Copy and Save give the whole file.</p>
      )}
    </div>
  )
}
