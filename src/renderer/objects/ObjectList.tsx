import { useContext, useState, type ReactNode } from 'react'
import type { DrawnObject, Overlay } from '../../../engine/inspect/objects/overlay-types.js'
import { formatNumber } from '../browse/format-number.js'
import { GrowingList } from '../ui/GrowingList.js'
import { Badge, classColour } from '../ui/index.js'
import { ObjectFocus } from './layers.js'
import './objects.css'

function factsOf({ box, keypoints, notes = [] }: DrawnObject): string {
  const seen = keypoints?.filter(Boolean).length
  const size = box && [box[2] - box[0], box[3] - box[1]].map((side) => formatNumber(side, 3))
  const corner = box?.slice(0, 2).map((edge) => formatNumber(edge, 3))
  const place = size && corner && `${size.join('×')} at (${corner.join(', ')})`
  return [place, seen && `${seen} of ${keypoints?.length} points`, ...notes].filter(Boolean).join(' · ')
}

/** Lists an overlay's objects under `children`, which draw it. Pointing at one picks it out in the picture. */
export function WithObjectList({ overlay, children }: { overlay?: Overlay; children: ReactNode }): ReactNode {
  const outer = useContext(ObjectFocus)
  const [pointed, setPointed] = useState<DrawnObject>()
  const all = overlay ? [...(overlay.objects ?? []), ...overlay.regions] : []
  const inFocus = pointed && all.includes(pointed) ? (object: DrawnObject): boolean => object === pointed : outer
  return (
    <>
      <ObjectFocus value={inFocus}>{children}</ObjectFocus>
      {all.length === 0 && overlay?.objects && <p className="muted">No objects.</p>}
      {all.length > 0 && (
        <div className="objects-list" role="group" aria-label="Objects" onPointerLeave={() => setPointed(undefined)}>
          <GrowingList
            items={all}
            row={(object) => (
              <div
                tabIndex={0}
                onPointerEnter={() => setPointed(object)}
                onFocus={() => setPointed(object)}
                onBlur={() => setPointed(undefined)}
              >
                <span className="swatch" style={{ background: classColour(object.label) }} />
                <bdi className="truncate">{object.name ?? 'object'}</bdi>{' '}
                {object.flaw && <Badge tone="danger">{object.flaw}</Badge>}{' '}
                <span className="objects-facts truncate muted" title={factsOf(object)}>
                  {factsOf(object)}
                </span>
              </div>
            )}
          />
        </div>
      )}
    </>
  )
}
