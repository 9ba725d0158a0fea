import { useState, type ReactNode } from 'react'
import type { Settings } from '../../../engine/config/schema.js'
import { withSettings } from '../../../engine/config/split-settings.js'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import type { Batching } from '../../../engine/inspect/text/lengths.js'
import type { OpConfig } from '../../../engine/ops/registry.js'
import { samplerSchema } from '../../../engine/sampling/registry.js'
import type { TokenField, TokenLengths } from '../../../engine/service/calls/tokens.js'
import type { CardProps } from '../batches/RanksCard.js'
import { formatShare } from '../batches/TensorsCard.js'
import { call } from '../ipc.js'
import { editConfig, useDataset } from '../store/index.js'
import { Button, Callout, Section, Spinner, useQuery } from '../ui/index.js'
import './text.css'

const WAYS: Record<Batching, string> = { pad: 'Padding', bucketed: 'Buckets', pack: 'Packing' }

function takesLimit(config: OpConfig): config is OpConfig<'tokenize' | 'chatTemplate'> {
  return config.op === 'tokenize' || config.op === 'chatTemplate'
}

function wayOf({ collate, sampler }: Settings): Batching {
  return collate.kind === 'pack' ? 'pack' : sampler.kind === 'bucketed' ? 'bucketed' : 'pad'
}

function settingsOf(
  way: Batching,
  settings: Settings,
  field: string,
  length: number,
): Pick<Settings, 'collate' | 'sampler'> {
  const { sampler, collate } = settings
  const { length: _, padSide, ...common } = collate
  const drawn = (options: object): Settings['sampler'] => samplerSchema.parse({ ...options, shard: sampler.shard })
  const stays = way === 'pack' ? ['sequential', 'blockShuffle'].includes(sampler.kind) : sampler.kind !== 'bucketed'
  const buckets = sampler.kind === 'bucketed' ? sampler : drawn({ kind: 'bucketed', field })
  return {
    collate:
      way === 'pack'
        ? { ...common, kind: 'pack', length }
        : collate.kind === 'pack'
          ? { ...common, kind: 'pad' }
          : collate,
    sampler: way === 'bucketed' ? buckets : stays ? sampler : drawn({ kind: 'shuffle' }),
  }
}

interface BarsProps {
  lengths: TokenLengths
  limit?: number
  onPick?: (limit: number | undefined) => void
}

function Bars({ lengths: { bars, step, median, longest }, limit = Infinity, onPick }: BarsProps): ReactNode {
  const tallest = Math.max(...bars)
  return (
    <div className="lengths-chart">
      <div className="lengths-bars" role="group" aria-label="Samples by length">
        {bars.map((count, at) => {
          const end = (at + 1) * step
          const words = `${formatCount(end - step + 1)} to ${plural(end, 'token')}: ${plural(count, 'sample')}`
          return (
            <button
              key={at}
              type="button"
              tabIndex={end === limit || at % 4 === 3 ? 0 : -1}
              title={onPick ? `${words}. Click to try a maxLength of ${end}.` : words}
              aria-label={words}
              data-cut={end - step >= limit || undefined}
              disabled={!onPick}
              onClick={() => onPick?.(end)}
            >
              <span style={{ height: count > 0 ? `max(2px, ${(100 * count) / tallest}%)` : 0 }} />
            </button>
          )
        })}
        {limit < bars.length * step && <i style={{ left: `${(100 * limit) / (bars.length * step)}%` }} />}
      </div>
      <p className="lengths-axis muted">
        <span>{onPick ? 'Click a bar to try a limit' : ''}</span>
        <span>
          median {formatCount(median)}, longest {formatCount(longest)}
        </span>
      </p>
    </div>
  )
}

/** The samples' lengths in tokens, and what a limit and each way of batching would make of them. */
export function LengthsCard({
  recipe,
  position,
  active,
  field,
}: Omit<CardProps, 'onPick'> & { field: TokenField }): ReactNode {
  const { settings, split, splits } = useDataset()
  const ops = Object.hasOwn(settings.transforms, field.source) ? settings.transforms[field.source] : []
  const op = ops.find(takesLimit)
  const [tried, setTried] = useState<{ recipe: string; limit?: number }>()
  const limit = tried?.recipe === recipe ? tried.limit : op?.maxLength
  const { latest, error, loading } = useQuery(active ? [recipe, field.name, limit] : null, (options) =>
    call('batches.lengths', { position, field: field.name, maxLength: limit }, options),
  )
  const use = (way: Batching, { rowLength }: TokenLengths): void => {
    const limited = ops.map((config) => (config === op && limit !== undefined ? { ...op, maxLength: limit } : config))
    const transforms = op ? { ...settings.transforms, [field.source]: limited } : settings.transforms
    const changes = { transforms, ...settingsOf(way, settings, field.source, rowLength) }
    editConfig((config) => withSettings(config, split, { splits }, changes))
  }
  const counted = latest && latest.counted < latest.total ? `${formatCount(latest.counted)} of ` : ''
  return (
    <Section
      card
      className="lengths"
      title="Lengths in tokens"
      detail={latest && counted + plural(latest.total, 'sample')}
      actions={loading && <Spinner />}
    >
      {error && <Callout tone="danger">{error.message}</Callout>}
      {latest && !error && (
        <>
          <Bars lengths={latest} limit={limit} onPick={op && ((chosen) => setTried({ recipe, limit: chosen }))} />
          <p role="status">
            {limit === undefined ? 'With no maxLength' : `At ${formatCount(limit)}`},{' '}
            <strong>{formatShare(latest.truncated)}</strong> are truncated
            {latest.lost > 0 && <span className="muted">, losing {formatShare(latest.lost)} of the tokens</span>}
          </p>
          <ul className="lengths-ways" aria-label="Ways to batch">
            {(Object.entries(WAYS) as [Batching, string][]).map(([way, title]) => (
              <li key={way} aria-label={title}>
                <span>{way === 'pack' ? `${title}, ${formatCount(latest.rowLength)}` : title}</span>
                <span className="batches-mask">
                  <span style={{ width: `${100 * (1 - latest.padding[way])}%` }} />
                </span>
                <span>{formatShare(latest.padding[way])} padding</span>
                {way === wayOf(settings) && limit === op?.maxLength ? (
                  <span className="muted">In use</span>
                ) : (
                  <Button
                    variant="quiet"
                    size="small"
                    aria-label={`Use ${title.toLowerCase()}`}
                    isDisabled={loading}
                    onPress={() => use(way, latest)}
                  >
                    Use
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </>
      )}
    </Section>
  )
}
