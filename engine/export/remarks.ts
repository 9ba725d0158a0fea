import { javascriptString } from '../codegen/literals.js'
import type { Settings } from '../config/schema.js'
import { derivedKeys, settingsFor } from '../config/split-settings.js'
import type { DatasetDescription } from '../dataset/description.js'
import { configuredField } from '../media/field.js'
import type { ExportInput } from './types.js'

/** In hertz, for each audio field as its ops leave it. */
export function sampleRates({ fields }: DatasetDescription, { transforms, decode }: Settings): Record<string, number> {
  const rates = fields.map((field) => {
    const ops = Object.hasOwn(transforms, field.name) ? transforms[field.name] : []
    return [field.name, ops.findLast((op) => op.op === 'resample')?.rate ?? configuredField(field, decode).sampleRate]
  })
  return Object.fromEntries(rates.filter(([, rate]) => rate)) as Record<string, number>
}

/** JSON on one line, in which no text can end a comment or hide. */
function shown(value: unknown): string {
  if (typeof value === 'string') return javascriptString(value)
  if (Array.isArray(value)) return `[${value.map(shown).join(', ')}]`
  if (typeof value !== 'object' || value === null) return String(value)
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined)
  return `{${given.map(([key, inner]) => `${shown(key)}: ${shown(inner)}`).join(', ')}}`
}

/** Lines of comment on the settings that an evaluation split has though the config does not give them. */
function derivedRemarks({ config, source }: ExportInput, split: string): string[] {
  const settings = settingsFor(config, split, source)
  const lines = derivedKeys(config, split, source).flatMap((key) =>
    key === 'transforms'
      ? Object.entries(settings.transforms).flatMap(([field, ops]) => [
          `  transforms of ${shown(field)}:${ops.length === 0 ? ' none' : ''}`,
          ...ops.map((op) => `    ${shown(op)}`),
        ])
      : [`  ${key}: ${shown(settings[key])}`],
  )
  return lines.length > 0 ? [`${shown(split)} is for evaluation, so these are derived from training's:`, ...lines] : []
}

/** Lines of comment on what the batches do not say of themselves. */
export function rateRemarks({ config, source }: ExportInput): string[] {
  const rates = Object.entries(source.splits).flatMap(([split, description]) =>
    Object.entries(sampleRates(description, settingsFor(config, split, source))),
  )
  return [...new Set(rates.map(([field, rate]) => `${shown(field)} is sampled at ${rate} Hz.`))]
}

/** All the remarks, for a script that leaves its settings to loader.json. */
export function remarks(input: ExportInput): string[] {
  return [...rateRemarks(input), ...Object.keys(input.source.splits).flatMap((split) => derivedRemarks(input, split))]
}

export function commented(mark: '#' | '//', lines: readonly string[]): string {
  return lines.map((line) => `${mark} ${line}`).join('\n')
}
