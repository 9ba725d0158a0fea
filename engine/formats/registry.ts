import { MEDIA_FILES } from './fields.js'
import type { Format } from './format.js'

export const FORMATS: readonly Format[] = [
  {
    name: 'image-folder',
    claims: MEDIA_FILES.image,
    oneSampleEach: true,
    load: async () => (await import('./folder/media-folder.js')).folderIndexer('image'),
  },
  {
    name: 'audio-folder',
    claims: MEDIA_FILES.audio,
    oneSampleEach: true,
    load: async () => (await import('./folder/media-folder.js')).folderIndexer('audio'),
  },
  { name: 'idx', claims: /[-._](idx\d-\w+|idx\d|ubyte)(\.gz)?$/i, load: () => import('./arrays/idx.js') },
  { name: 'csv', claims: /\.(csv|tsv|tab)(\.gz)?$/i, load: () => import('./text/csv.js') },
  {
    name: 'jsonl',
    claims: /\.((jsonl|ndjson|jsonlines)(\.gz)?|json\.gz)$/i,
    signature: /^\{.*\}\r?\n\{/,
    load: () => import('./text/jsonl.js'),
  },
]
