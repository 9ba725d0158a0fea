/** Corners; the top left corner and the size; or the centre and the size. */
export type BoxFormat = 'xyxy' | 'xywh' | 'cxcywh'

/**
 * What a tensor field holds for each of an image's n objects, where n may be 0. All such fields of one image have the
 * same n. Places are in pixels of the decoded image, whose top left corner is (0, 0).
 */
export type Objects = {
  /** The image field. */
  of: string
} & (
  | {
      /** float32 `[n, 4]`. Formats give `xyxy`, and only an op changes that. */
      holds: 'boxes'
      format: BoxFormat
    }
  | {
      /** `labels`: int64 `[n]`, named by the field's `classes`. `values`: any `[n, …]`. `masks`: uint8 `[n, H, W]`. */
      holds: 'labels' | 'values' | 'masks'
    }
  | {
      /** float32 `[n, K, 3]`: x, y, and a visibility that is 0 for a point that is not there. */
      holds: 'keypoints'
      names?: string[]
      /** The points, from 0, that change places in a mirror. Absent when that is unknown: a flip is then an error. */
      swaps?: [number, number][]
      /** The points, from 0, that a line joins. */
      skeleton?: [number, number][]
    }
)

/** The usual class of pixels that the loss leaves out. */
export const IGNORED = 255
