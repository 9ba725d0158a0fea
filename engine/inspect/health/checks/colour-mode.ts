import type { ColourMode } from '../../../media/codec.js'
import type { Check } from './check.js'
import { colourCode, colourOf } from '../survey/colour-code.js'
import { readPositions } from '../survey/survey.js'

const KIND = 'colour-mode'
const PLAIN_RGB = colourCode({ mode: 'RGB', bitDepth: 8 })

const CONVERSIONS: Record<ColourMode, string> = {
  RGB: 'is scaled to 8 bits',
  RGBA: 'loses its alpha, which shows whatever lay under it',
  grey: 'is repeated into three channels',
  'grey with alpha': 'loses its alpha and is repeated into three channels',
  palette: 'is loaded as RGB, unless decode.indices names it as a mask',
  CMYK: 'is converted to RGB without a colour profile',
}

export const colourMode: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Unusual colour modes',
      severity: 'note',
      advice: 'The loader converts these to 8-bit RGB. Code that does not will meet another number of channels.',
    },
  ],
  *dataset({ survey }) {
    for (const [field, { colours }] of survey.images) {
      const files = readPositions(survey, (position) => colours[position] !== 0)
      const counts = new Uint32Array(256)
      for (const position of files) counts[colours[position]]++
      for (const position of files) {
        const code = colours[position]
        // Grey is not unusual among X-rays, but CMYK always is.
        if (code === PLAIN_RGB || (counts[code] > files.length / 2 && colourOf(code).mode !== 'CMYK')) continue
        const { mode, bitDepth } = colourOf(code)
        const name = bitDepth === 8 ? mode : `${bitDepth}-bit ${mode}`
        const outcome =
          mode === 'grey' && bitDepth === 16 ? 'keeps its 16 bits, unless decode.grey16 is "scale"' : CONVERSIONS[mode]
        yield { kind: KIND, at: position, field, message: `The colour mode is ${name}. It ${outcome}.` }
      }
    }
  },
}
