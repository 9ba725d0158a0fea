import { Layers } from 'lucide-react'
import { useEffect, useMemo, useState, type ReactNode } from 'react'
import { listOf, plural } from '../../../engine/errors/wording.js'
import {
  previewConfig,
  SAMPLES_PER_PAGE,
  type Position,
  type ShownBatch,
} from '../../../engine/service/calls/batches.js'
import { sideFor } from '../browse/preview/index.js'
import { call } from '../ipc.js'
import { showError, useDataset, useLoadedFields, useViewActive } from '../store/index.js'
import { useSessionState } from '../store/session-state.js'
import { LengthsCard } from '../text/LengthsCard.js'
import { Tokens } from '../text/Tokens.js'
import { Callout, EmptyState, ErrorState, LoadingState, ScrollArea, useQuery } from '../ui/index.js'
import { BatchToolbar } from './BatchToolbar.js'
import { ClassMixCard } from './ClassMixCard.js'
import { CroppedCard } from './CroppedCard.js'
import { RanksCard } from './RanksCard.js'
import { SampleDialog } from './SampleDialog.js'
import { Samples, tilePixels } from './Samples.js'
import { TensorsCard } from './TensorsCard.js'
import './batches.css'

function rest(): void {
  call('batches.rest').catch(showError)
}

function Notes({ batch: { warnings, skipped } }: { batch: ShownBatch }): ReactNode {
  const known = useDataset().warnings
  return (
    <>
      {warnings
        .filter((warning) => !known.includes(warning))
        .map((warning) => (
          <Callout key={warning} tone="warning">
            {warning}
          </Callout>
        ))}
      {skipped.length > 0 && (
        <Callout tone="warning">
          This batch skipped {plural(skipped.length, 'sample')}: {listOf(skipped.map(({ key }) => key))}.{'\n'}
          {skipped[0].message.split('\n')[0]}
        </Callout>
      )}
    </>
  )
}

export function BatchesView(): ReactNode {
  const { config, split, splits, fields, code } = useDataset()
  const active = useViewActive('Batches')
  const [wanted, setWanted] = useSessionState<Position>('batch', { epoch: 0, batch: 0, rank: 0, worldSize: 1 })
  const [first, setFirst] = useSessionState('first sample', 0)
  const [firstColumn, setFirstColumn] = useSessionState('first column', 0)
  const [openRow, setOpenRow] = useState<number>()
  const recipe = useMemo(
    () => JSON.stringify(previewConfig({ config, split, source: { splits } })),
    [config, split, splits],
  )

  const query = useQuery(active ? [recipe, wanted, first, firstColumn] : null, async (options) => {
    const request = { position: wanted, first, firstColumn, count: SAMPLES_PER_PAGE, side: sideFor(tilePixels(fields)) }
    return { recipe, wanted, batch: await call('batches.show', request, options) }
  })
  useEffect(() => {
    if (!active) rest()
  }, [active])

  // While stepping, the batch before stays on show, dimmed. One from another config never does.
  const shown = query.latest?.recipe === recipe ? query.latest : undefined
  const batch = shown?.batch
  const sameStream = shown?.wanted.worldSize === wanted.worldSize && shown.wanted.rank === wanted.rank
  const batches = sameStream ? batch?.batches : undefined
  const position = { ...wanted, batch: Math.min(wanted.batch, (batches ?? Infinity) - 1) }
  const move = (changes: Partial<Position>): void => {
    setWanted({ ...position, ...changes })
    setFirst(0)
  }
  const loaded = useLoadedFields()
  const label = loaded.find(({ kind }) => kind === 'label')
  const boxes = loaded.find(({ objects }) => objects?.holds === 'boxes')
  const openSample = query.data && batch?.samples.find(({ row }) => row === openRow)
  if (openRow !== undefined && !openSample) setOpenRow(undefined)
  const context = { recipe, position, active }

  function body(): ReactNode {
    if (query.error) return <ErrorState title="Cannot build this batch" error={query.error} onRetry={query.retry} />
    if (!shown) return <LoadingState label="Building the batch" progress={query.progress} onCancel={rest} />
    if (!batch) {
      return (
        <EmptyState icon={Layers} title="This epoch has no batches">
          Too few samples are left for one. Lower the batch size or the number of ranks, turn off Drop last, or exclude
          less.
        </EmptyState>
      )
    }
    return (
      <ScrollArea label="The batch">
        <Notes batch={batch} />
        <div className="batches-cards">
          <TensorsCard batch={batch} busy={query.loading} />
          {label && !code && <ClassMixCard {...context} field={label} onPick={(number) => move({ batch: number })} />}
          {boxes && !code && <CroppedCard {...context} field={boxes} />}
          {batch.tokens?.[0] && <LengthsCard {...context} field={batch.tokens[0]} />}
          {!code && <RanksCard {...context} onPick={(rank) => move({ rank })} />}
        </div>
        {batch.tokens?.map((field) => (
          <Tokens key={field.name} {...context} field={field} />
        ))}
        {(batch.columns.total > 0 || !batch.tokens?.length) && (
          <Samples
            batch={batch}
            position={position}
            busy={query.loading}
            onPage={setFirst}
            onColumns={setFirstColumn}
            onOpen={setOpenRow}
          />
        )}
      </ScrollArea>
    )
  }

  return (
    <>
      <BatchToolbar position={position} batches={batches} canSave={Boolean(query.data?.batch)} onMove={move} />
      {body()}
      {openSample && (
        <SampleDialog recipe={recipe} position={position} sample={openSample} onClose={() => setOpenRow(undefined)} />
      )}
    </>
  )
}
