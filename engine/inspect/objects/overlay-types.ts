export type Corners = [left: number, top: number, right: number, bottom: number]

/** One object, or the pixels of one class in a class mask. Places are in pixels of the image, not of its thumbnail. */
export interface DrawnObject {
  label?: number
  name?: string
  box?: Corners
  flaw?: 'empty' | 'inverted' | 'outside the image'
  /** The outline, as SVG path data. */
  mask?: string
  /** Null for a point that is not there. */
  keypoints?: ([x: number, y: number] | null)[]
  /** Its other values in words, such as "iscrowd" or "area 120". */
  notes?: string[]
}

/** What is drawn over an image. */
export interface Overlay {
  /** Absent for an image that has only a class mask. */
  objects?: DrawnObject[]
  /** The classes of a class mask, without class 0. */
  regions: DrawnObject[]
  keypointNames?: string[]
  skeleton?: [number, number][]
}
