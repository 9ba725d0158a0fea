import { TriangleAlert } from 'lucide-react'
import { useContext, type CSSProperties, type ReactNode } from 'react'
import { plural } from '../../../engine/errors/wording.js'
import type { DrawnObject, Overlay } from '../../../engine/inspect/objects/overlay-types.js'
import { classColour } from '../ui/index.js'
import { ObjectFocus, useLayers } from './layers.js'
import { boxPath, isThumbnail, placeTags, pointsPath, skeletonPath, type Frame } from './shapes.js'
import './objects.css'

/** In CSS pixels, along the longer side. */
const NAMES_FROM = 104
/** In CSS pixels. In a thumbnail, the keypoints of a smaller object would only hide it. */
const KEYPOINTS_FROM = 22
/** A keypoint on the object's own left is drawn dark, so that a flip that swaps no sides can be seen. */
const LEFT_SIDE = /left|^l[_ -]/i

interface ShapesProps {
  objects: DrawnObject[]
  overlay: Overlay
  frame: Frame
  faint?: boolean
}

/** One path for each colour and layer, however many objects there are: a grid may show thousands. */
function Shapes({ objects, overlay: { skeleton, keypointNames }, frame, faint }: ShapesProps): ReactNode {
  const { boxes, masks, keypoints } = useLayers()
  const byColour = [...Map.groupBy(objects, ({ label }) => classColour(label))]
  const layer = (className: string, pathOf: (object: DrawnObject) => string): ReactNode =>
    byColour.map(([color, own]) => {
      const d = own.map(pathOf).join('')
      return d && <path key={color} className={className} style={{ color }} d={d} />
    })
  const halo = (className: string, pathOf: (object: DrawnObject) => string): ReactNode => {
    const d = objects.map(pathOf).join('')
    return d && <path className={`objects-halo ${className}`} d={d} />
  }
  const isLeft = (point: number): boolean => LEFT_SIDE.test(keypointNames?.[point] ?? '')
  const hasRoom = ({ box }: DrawnObject): boolean =>
    !box || !isThumbnail(frame) || Math.max(box[2] - box[0], box[3] - box[1]) * frame.scale >= KEYPOINTS_FROM
  const bones = (object: DrawnObject): string => (hasRoom(object) ? skeletonPath(object, skeleton) : '')
  const points = (left: boolean) => (object: DrawnObject) =>
    hasRoom(object) ? pointsPath(object, (point) => isLeft(point) === left) : ''
  return (
    <g opacity={faint ? 0.25 : undefined}>
      {masks && layer('objects-mask', ({ mask = '' }) => mask)}
      {boxes && (
        <>
          {halo('', (object) => boxPath(object, frame))}
          {layer('objects-box', (object) => (object.flaw ? '' : boxPath(object, frame)))}
          {layer('objects-flawed-under', (object) => (object.flaw ? boxPath(object, frame) : ''))}
          {layer('objects-flawed', (object) => (object.flaw ? boxPath(object, frame) : ''))}
        </>
      )}
      {keypoints && (
        <>
          {halo('objects-bone-halo', bones)}
          {layer('objects-bone', bones)}
          {halo('objects-point-halo', points(false))}
          {layer('objects-point', points(false))}
          {layer('objects-left-halo', points(true))}
          {layer('objects-left', points(true))}
        </>
      )}
    </g>
  )
}

/** "person ×3, dog", the commonest first. */
export function describeObjects(objects: DrawnObject[]): string {
  if (objects.length === 0) return 'no objects'
  if (objects[0].name === undefined) return plural(objects.length, 'object')
  return [...Map.groupBy(objects, ({ name }) => name)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, { length }]) => (length > 1 ? `${name} ×${length}` : name))
    .join(', ')
}

/** Lies centred over an image that fills `frame`. */
export function ObjectOverlay({ overlay, frame }: { overlay: Overlay; frame: Frame }): ReactNode {
  const { boxes, names } = useLayers()
  const inFocus = useContext(ObjectFocus)
  const { width, height, scale } = frame
  const all = [...overlay.regions, ...(overlay.objects ?? [])]
  if (all.length === 0 || !(scale > 0)) return null
  const focused = all.filter(inFocus)
  const side = Math.max(width, height) * scale
  const flawed = all.filter(({ flaw }) => flaw).length
  const warning = `${plural(flawed, 'box', 'boxes')} empty, inverted or outside the image`
  return (
    <span
      className="objects"
      style={{ width: width * scale, height: height * scale, '--side': `${side}px` } as CSSProperties}
    >
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={describeObjects(overlay.objects ?? all)}>
        {focused.length < all.length && (
          <Shapes objects={all.filter((object) => !inFocus(object))} faint {...{ overlay, frame }} />
        )}
        <Shapes objects={focused} {...{ overlay, frame }} />
      </svg>
      {names &&
        side >= NAMES_FROM &&
        placeTags(focused, frame).map(({ object, place: [left, top, right] }, at) => (
          <bdi
            key={at}
            className="objects-tag"
            style={{ left, top, maxWidth: right - left + 8, background: classColour(object.label) }}
            aria-hidden
          >
            {object.name}
          </bdi>
        ))}
      {boxes && flawed > 0 && side >= NAMES_FROM && (
        <span className="objects-warning" role="img" aria-label={warning} title={warning}>
          <TriangleAlert aria-hidden />
          {flawed}
        </span>
      )}
    </span>
  )
}
