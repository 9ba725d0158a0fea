import type { z } from 'zod'
import type { OpConfig, OpName } from '../ops/registry.js'
import { opSchemas } from '../ops/schemas.js'
import type { TorchStep, Unsupported } from './types.js'

const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())

/** torchvision keeps `224` as `[224]`, and takes `(128, 128, 128)` for `128`. */
function spellings(value: unknown): unknown[] {
  return Array.isArray(value) && new Set(value).size === 1 ? [value, value[0]] : [value]
}

/** Whether a parameter that our op lacks leaves the values as they would be without it. Pillow always antialiases. */
function changesNothing({ name, isDefault }: TorchStep['parameters'][number], onPillow: boolean): boolean {
  return isDefault || name === 'inplace' || (name === 'antialias' && onPillow)
}

/** Our ops have torchvision's names and parameters, so their schemas alone say what a step becomes. */
export function opOf(step: TorchStep, onPillow: boolean): OpConfig | Unsupported[] {
  const op = step.name.replace(/^./, (letter) => letter.toLowerCase())
  if (!Object.hasOwn(opSchemas, op)) return [{ name: step.name, reason: 'Batchscope has no such op.' }]
  const schema = opSchemas[op as OpName]
  const known: Partial<Record<string, z.ZodType>> = schema.shape
  const config: Record<string, unknown> = { op }
  const inner = step.steps?.map((one) => opOf(one, onPillow))
  const unsupported: Unsupported[] = inner?.filter((one) => Array.isArray(one)).flat() ?? []
  if (inner) config.transforms = inner
  for (const parameter of step.parameters) {
    const key = camelCase(parameter.name)
    const fitting = spellings(parameter.value ?? undefined).filter((value) => known[key]?.safeParse(value).success)
    if (fitting.length > 0) config[key] = fitting[0]
    else if (known[key] || !changesNothing(parameter, onPillow)) {
      const value = parameter.value === null ? 'None' : JSON.stringify(parameter.value)
      unsupported.push({ name: `${step.name}.${parameter.name}`, reason: `Our "${op}" cannot take ${value} for it.` })
    }
  }
  return unsupported.length > 0 ? unsupported : schema.parse(config)
}
