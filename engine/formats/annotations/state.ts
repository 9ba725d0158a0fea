import type { DatasetConfig } from '../../dataset/options.js'
import type { Size } from '../../media/raster.js'
import type { FileRef } from '../../storage/file-ref.js'
import type { StringTable } from '../string-table.js'
import type { Fault } from './faults.js'
import type { Outline } from './masks.js'
import type { ObjectTable, Samples } from './objects.js'

/** Where the annotations of a COCO file lie, grouped by image as an `ObjectTable` is. */
export interface Entries {
  /** `encoding` is that of the user's file. */
  file: FileRef & { key: string; encoding: string }
  starts: Uint32Array
  offsets: Float64Array
  lengths: Uint32Array
  /** Each sample's image in this file, or −1. Absent for the file that gives the samples. */
  images?: Int32Array
}

export interface CocoDetails {
  format: 'coco'
  objects?: Entries
  keypoints?: Entries & { count: number }
  captions?: Entries
}

export interface YoloDetails {
  format: 'yolo'
  /** How many keypoints an object has, and how many numbers each takes. */
  keypointShape?: [number, number]
}

export interface AnnotatedState extends Samples {
  root: string
  objects?: ObjectTable
  declaredSize?: DatasetConfig['declaredSize']
  /** The label of each name or id in the files, where the two differ. */
  relabelled?: Map<string, number>
  /** The class masks' files, or ''. */
  masks?: StringTable
  details?: CocoDetails | YoloDetails
  /** By the image's key. */
  faults: Map<string, Fault>
}

/** What is too large to keep in an index, and is read again when it is asked for. */
export interface DetailReader {
  outlines(index: number, size: Size): Promise<Outline[]>
  /** x, y and visibility for each point of each object. */
  keypoints(index: number, size: () => Promise<Size>): Promise<{ values: number[]; count: number }>
  captions?(index: number): Promise<string[]>
  close?(): void
}
