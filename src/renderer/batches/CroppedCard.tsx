import { useState, type ReactNode } from 'react'
import type { Field } from '../../../engine/dataset/sample.js'
import { formatCount, plural } from '../../../engine/errors/wording.js'
import { croppedBatches, type CroppedObjects } from '../../../engine/service/calls/batches.js'
import { call } from '../ipc.js'
import { useDataset } from '../store/index.js'
import { Button, Callout, classColour, Section, Spinner, useQuery } from '../ui/index.js'
import type { CardProps } from './RanksCard.js'
import { formatShare } from './TensorsCard.js'

const FIRST_CLASSES = 5

function Classes({ classes, empty }: CroppedObjects): ReactNode {
  const [all, setAll] = useState(false)
  const total = classes.reduce((sum, { stored }) => sum + stored, 0)
  const lost = classes.reduce((sum, each) => sum + each.lost, 0)
  const most = Math.max(...classes.map(({ stored }) => stored))
  const ranked = classes.toSorted((a, b) => b.lost - a.lost || b.stored - a.stored)
  return (
    <>
      <p role="status">
        <strong>{lost === 0 ? 'None' : formatCount(lost)}</strong> of {plural(total, 'object')}
        {lost > 0 && <span className="muted"> · {formatShare(lost / total)}</span>}
      </p>
      <ul className="batches-cropped" aria-label="Objects cropped away, by class" tabIndex={0}>
        {ranked.slice(0, all ? undefined : FIRST_CLASSES).map((each) => (
          <li key={each.label}>
            <bdi className="truncate" title={each.name}>
              {each.name}
            </bdi>{' '}
            <span className="batches-cropped-track">
              <span
                style={{ width: `${(100 * (each.stored - each.lost)) / most}%`, background: classColour(each.label) }}
              />
              <span style={{ width: `${(100 * each.lost) / most}%` }} />
            </span>
            <span className={each.lost > 0 ? undefined : 'muted'}>
              {formatCount(each.lost)} of {formatCount(each.stored)}
            </span>
          </li>
        ))}
      </ul>
      {!all && ranked.length > FIRST_CLASSES && (
        <Button variant="quiet" size="small" onPress={() => setAll(true)}>
          Show {formatCount(ranked.length - FIRST_CLASSES)} more
        </Button>
      )}
      {empty > 0 && (
        <Callout tone="warning">
          These batches hold {plural(empty, 'box', 'boxes')} with no area. Add sanitizeBoundingBoxes to drop such boxes.
        </Callout>
      )}
    </>
  )
}

/** How many objects of each class the ops take away, in the batches around this one. */
export function CroppedCard({
  recipe,
  position,
  active,
  field,
}: Omit<CardProps, 'onPick'> & { field: Field }): ReactNode {
  const run = croppedBatches(useDataset().settings.batchSize)
  const first = { ...position, batch: position.batch - (position.batch % run) }
  const { data, error, loading } = useQuery(active ? [recipe, first, field.name] : null, (options) =>
    call('batches.cropped', { position: first, field: field.name }, options),
  )
  const range = data && (data.last > data.first ? `batches ${data.first} to ${data.last}` : `batch ${data.first}`)
  return (
    <Section card title="Cropped away" detail={range} actions={loading && <Spinner />}>
      <div className="batches-cropped-body" aria-busy={loading}>
        {error && <Callout tone="danger">{error.message}</Callout>}
        {data && <Classes {...data} />}
      </div>
    </Section>
  )
}
