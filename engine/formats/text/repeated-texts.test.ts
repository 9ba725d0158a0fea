import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CsvRow } from './csv-row.js'
import { repeatedTexts } from './repeated-texts.js'

test('gives each cell its own text, whichever came before', () => {
  // "Aa" and "BB" share a slot, and the characters of "Ã©" are the bytes of "é".
  const cell = fc.string({ unit: fc.constantFrom('Aa', 'BB', 'é', 'Ã©', '"', '""', ' ', '\u00a0'), maxLength: 4 })
  const row = new CsvRow({ delimiter: ',', quotes: true })
  const textIn = repeatedTexts()
  const property = fc.property(cell, (written) => {
    const bytes = Buffer.from(written)
    row.parse(bytes, 0, bytes.length, true)
    expect(textIn(row, 0)).toBe(row.text(0).trim())
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})
