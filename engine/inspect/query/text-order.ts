import type { Field } from '../../dataset/sample.js'

const DECIMAL = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i
/** Added to a power of ten or a year, so that each is positive and has as many digits. */
const OFFSET = 5e12

function decimalKey(text: string): string {
  const [, sign, whole = '', fraction = '', exponent = 0] = DECIMAL.exec(text) ?? []
  const significant = (whole + fraction).replace(/^0+/, '')
  if (significant === '') return '1'
  const key = `${OFFSET + significant.length - fraction.length + Number(exponent)}${significant.replace(/0+$/, '')}`
  // The colon follows every digit, so that −1.5 comes before −1.
  return sign === '-' ? `0${key.replace(/\d/g, (digit) => String(9 - Number(digit)))}:` : `2${key}`
}

/** Text that sorts as the value that `text` spells does, however many digits that has. */
export function orderKey(text: string, { spells }: Field): string {
  if (spells === 'decimal') return decimalKey(text)
  if (spells !== 'date') return text
  return text
    .replace(/^[+-]?\d+/, (year) => String(OFFSET + Number(year)))
    .replace(' ', 'T')
    .replace(/Z$/, '')
}

/** Both ends count. A date or a word at the upper end stands for all that start with it, as a day does for its hours. */
export function betweenTest(field: Field, from?: string, to?: string): (text: string) => boolean {
  const [low, high] = [from, to].map((end) => (end === undefined ? undefined : orderKey(end, field)))
  return (text) => {
    const key = orderKey(text, field)
    const start = field.spells === 'decimal' ? key : key.slice(0, high?.length)
    return key >= (low ?? '') && (high === undefined || start <= high)
  }
}
