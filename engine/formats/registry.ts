import { MEDIA_FILES } from './fields.js'
import type { Format } from './format.js'

const TAR = /\.(tar(\.gz|\.zstd?)?|tgz|tzst)$/i
const ANNOTATED = { claims: MEDIA_FILES.image, oneSampleEach: true, annotated: true }

/** A file belongs to the first format that claims its name. */
export const FORMATS: readonly Format[] = [
  {
    name: 'image-folder',
    claims: MEDIA_FILES.image,
    oneSampleEach: true,
    load: async () => (await import('./folder/media-folder.js')).mediaFolder('image'),
  },
  {
    name: 'audio-folder',
    claims: MEDIA_FILES.audio,
    oneSampleEach: true,
    load: async () => (await import('./folder/media-folder.js')).mediaFolder('audio'),
  },
  { name: 'coco', ...ANNOTATED, load: () => import('./annotations/coco/coco.js') },
  { name: 'voc', ...ANNOTATED, load: () => import('./annotations/voc/voc.js') },
  { name: 'yolo', ...ANNOTATED, load: () => import('./annotations/yolo/yolo.js') },
  { name: 'segmentation-folder', ...ANNOTATED, load: () => import('./annotations/segmentation.js') },
  { name: 'webdataset', claims: TAR, signature: /^.{257}ustar/s, load: () => import('./tar/tar.js') },
  { name: 'tar-folder', claims: TAR, load: () => import('./tar/tar.js') },
  { name: 'npy', claims: /\.npy(\.gz|\.zstd?)?$/i, signature: /^\x93NUMPY/, load: () => import('./arrays/npy.js') },
  { name: 'npy-folder', claims: /\.npy$/i, load: () => import('./arrays/npy-folder.js') },
  {
    name: 'hdf5',
    claims: /\.(h5|hdf5?|he5)$/i,
    signature: /^\x89HDF\r\n/,
    load: () => import('./arrays/hdf5/hdf5.js'),
  },
  { name: 'npz', claims: /\.npz$/i, load: () => import('./arrays/npz.js') },
  { name: 'safetensors', claims: /\.safetensors$/i, load: () => import('./arrays/safetensors.js') },
  { name: 'idx', claims: /[-._](idx\d-\w+|idx\d|ubyte)(\.gz|\.zstd?)?$/i, load: () => import('./arrays/idx.js') },
  { name: 'csv', claims: /\.(csv|tsv|tab)(\.gz|\.zstd?)?$/i, load: () => import('./text/csv.js') },
  {
    name: 'jsonl',
    claims: /\.((jsonl|ndjson|jsonlines)(\.gz|\.zstd?)?|json\.(gz|zstd?))$/i,
    signature: /^\{.*\}\r?\n\{/,
    load: () => import('./text/jsonl.js'),
  },
  {
    name: 'parquet',
    claims: /\.(parquet|parq|pq)(\.(gz|gzip|snappy|zst|zstd))?$/i,
    signature: /^PAR[1E]/,
    load: () => import('./columnar/parquet/parquet.js'),
  },
  {
    name: 'arrow',
    claims: /\.(arrows?|feather|ipc)(\.gz|\.zstd?)?$/i,
    signature: /^(ARROW1|\xff{4}[^]{3}\0)/,
    load: () => import('./columnar/arrow/arrow.js'),
  },
]
