import { Scissors } from 'lucide-react'
import { Fragment, memo, useState, type ReactNode } from 'react'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { TokenField, TokenRow, TokenRun } from '../../../engine/service/calls/tokens.js'
import { Pager } from '../batches/Pager.js'
import type { CardProps } from '../batches/RanksCard.js'
import { call } from '../ipc.js'
import { Button, Callout, Section, Spinner, useQuery } from '../ui/index.js'
import './text.css'

/** A longer sample shows its start until asked. */
const FIRST_TOKENS = 8192

function kindOf({ isTrained }: TokenRun, at: number): string {
  return !isTrained ? 'plain' : isTrained[at] ? 'trained' : 'masked'
}

function Cut({ tokens }: { tokens: number }): ReactNode {
  return (
    <span className="token-cut">
      <Scissors aria-hidden />
      {formatCount(tokens)} cut
    </span>
  )
}

function Padding({ places, pad }: { places: number; pad: string }): ReactNode {
  if (places === 0) return null
  return (
    <span className="token-padding">
      {formatCount(places)} × {pad.trim() || 'padding'}
    </span>
  )
}

function Sample({ sample }: { sample: TokenRun }): ReactNode {
  const { ids, pieces, isSpecial, cut, cutAt } = sample
  const [most, setMost] = useState(FIRST_TOKENS)
  return (
    <>
      {pieces.slice(0, most).map((piece, at) => (
        <Fragment key={at}>
          {cut > 0 && cutAt === at && <Cut tokens={cut} />}
          <span
            className="token"
            data-kind={kindOf(sample, at)}
            data-special={isSpecial[at] || undefined}
            title={`id ${ids[at]}`}
          >
            {piece.replaceAll('\n', '↵')}
          </span>
        </Fragment>
      ))}
      {ids.length > most && (
        <Button variant="quiet" size="small" onPress={() => setMost(Infinity)}>
          Show {plural(ids.length - most, 'more token')}
        </Button>
      )}
      {cut > 0 && cutAt === ids.length && <Cut tokens={cut} />}
    </>
  )
}

/** The row to scale: what is masked, trained and padded, with a gap between samples. */
function Strip({ samples, padding: [before, after] }: TokenRow): ReactNode {
  const padding = (places: number): ReactNode => places > 0 && <span data-kind="padding" style={{ flexGrow: places }} />
  return (
    <div className="token-strip" aria-hidden>
      {padding(before)}
      {samples.map((sample, place) => {
        const starts = [...sample.ids.keys()].filter((at) => at === 0 || kindOf(sample, at) !== kindOf(sample, at - 1))
        return (
          <span key={place} style={{ flexGrow: sample.ids.length }}>
            {starts.map((start, at) => (
              <span
                key={start}
                data-kind={kindOf(sample, start)}
                style={{ flexGrow: (starts[at + 1] ?? sample.ids.length) - start }}
              />
            ))}
          </span>
        )
      })}
      {padding(after)}
    </div>
  )
}

const Row = memo(function Row({ row }: { row: TokenRow }): ReactNode {
  const { samples, padding, pad } = row
  const trained = samples.flatMap(({ isTrained = [] }) => isTrained).filter(Boolean).length
  const tokens = samples.reduce((sum, { ids }) => sum + ids.length, 0)
  return (
    <li className="token-row" aria-label={`Row ${row.row}`}>
      <div className="token-row-header">
        <strong>Row {row.row}</strong>
        <Strip {...row} />
        <span className={samples[0].isTrained && trained === 0 ? 'batches-lost' : 'muted'}>
          {samples[0].isTrained ? `${formatCount(trained)} of ${formatCount(tokens)} trained` : plural(tokens, 'token')}
        </span>
      </div>
      {samples.map((sample, at) => (
        <div key={at} className="token-sample" data-index={sample.index}>
          <span className="muted" title={sample.key}>
            #{sample.index}
          </span>
          <p>
            {at === 0 && <Padding places={padding[0]} pad={pad} />}
            <Sample sample={sample} />
            {at === samples.length - 1 && <Padding places={padding[1]} pad={pad} />}
          </p>
        </div>
      ))}
    </li>
  )
})

/** The rows of one entry of the batch, token by token. */
export function Tokens({
  recipe,
  position,
  active,
  field,
}: Omit<CardProps, 'onPick'> & { field: TokenField }): ReactNode {
  const batch = JSON.stringify([recipe, position])
  const [page, setPage] = useState({ batch, first: 0 })
  const first = page.batch === batch ? page.first : 0
  const { latest, error, loading } = useQuery(active ? [batch, field.name, first] : null, (options) =>
    call('batches.tokens', { position, field: field.name, first }, options),
  )
  const [start, shown] = [latest?.rows[0].row ?? 0, latest?.rows.length ?? 0]
  const range = latest && shown < latest.total ? `rows ${start} to ${start + shown - 1} of ` : ''
  const actions = (
    <>
      {!latest && !error && <Spinner />}
      <span className="token-legend">
        {latest?.rows[0].samples[0].isTrained &&
          ['trained', 'masked'].map((kind) => (
            <span key={kind} className="token" data-kind={kind}>
              {kind}
            </span>
          ))}
        <span className="token" data-kind="plain" data-special>
          special
        </span>
        <span className="token-padding">padding</span>
      </span>
      {latest && <Pager noun="rows" {...latest} first={start} onPage={(row) => setPage({ batch, first: row })} />}
    </>
  )
  return (
    <Section
      title={field.name}
      detail={latest && `${range}${formatCount(latest.total)} × ${formatCount(latest.width)}`}
      actions={actions}
    >
      {error && <Callout tone="danger">{error.message}</Callout>}
      <ol className="token-rows batches-samples" aria-busy={loading}>
        {!error && latest?.rows.map((row) => <Row key={row.row} row={row} />)}
      </ol>
    </Section>
  )
}
