import type { Check } from './check.js'

const KIND = 'exif-rotation'

/** What orientations 2 to 8 ask a viewer to do. */
const TURNS = [
  'mirrored',
  'turned by 180°',
  'flipped top to bottom',
  'mirrored and turned 90° anticlockwise',
  'turned 90° clockwise',
  'mirrored and turned 90° clockwise',
  'turned 90° anticlockwise',
]

export const exifRotation: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'EXIF rotation',
      severity: 'note',
      advice:
        'Photo viewers and Hugging Face turn these upright, and ImageFolder does not. decode.exif chooses for the loader.',
    },
  ],
  field({ file }) {
    if (!file || file.orientation === 1) return undefined
    const outcome = file.turned ? 'The loader does so.' : 'The model gets it as it is stored.'
    const message = `EXIF orientation ${file.orientation} asks for it to be ${TURNS[file.orientation - 2]}. ${outcome}`
    return { kind: KIND, message }
  },
}
