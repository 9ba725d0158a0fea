import { formatCount } from '../../errors/wording.js'

const openingFor = (field: string): string => `Field "${field}" mixes sample rates`

export function mixedRatesWarning(field: string, rates: number[]): string {
  const listed = rates.map((rate) => `${formatCount(rate)} Hz`).join(', ')
  return `${openingFor(field)} (${listed}), so its transforms must start with "resample".`
}

export function warnsOfMixedRates(warning: string, field: string): boolean {
  return warning.startsWith(openingFor(field))
}
