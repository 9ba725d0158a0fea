import { BatchscopeError } from '../errors/errors.js'
import type { DType } from '../tensor/dtype.js'
import { call, Code, pythonString, type PythonValue } from './literals.js'

export function unsupported(what: string, fix: string): BatchscopeError {
  return new BatchscopeError(
    'EXPORT_UNSUPPORTED',
    `Plain PyTorch cannot express ${what}.\n${fix}, or export to "python", which runs on the engine.`,
  )
}

/** The script's map from class name to label. */
export const CLASSES = new Code('CLASSES')

/** A function of `batchscope.pytorch`, as `module.name`, with some of its keywords given. Unlike a lambda, it reaches spawned workers. */
export function bound(name: string, keywords: Record<string, PythonValue | undefined> = {}): Code {
  const given = Object.values(keywords).some((value) => value !== undefined)
  return given ? call('partial', [new Code(name)], keywords) : new Code(name)
}

/** Leaves out an argument that has its default value. */
export function unless<Value>(value: Value, usual: Value): Value | undefined {
  return JSON.stringify(value) === JSON.stringify(usual) ? undefined : value
}

export function torchDtype(dtype: DType): Code {
  if (dtype === 'qint8') throw unsupported('qint8 values', 'Save them as int8 or float32')
  return new Code(`torch.${dtype === 'bool32' ? 'bool' : dtype}`)
}

/** A path that is absolute, or relative to the script. */
export function pythonPath(location: string): Code {
  const quoted = pythonString(location)
  return new Code(/^([a-z]:)?[\\/]/i.test(location) ? `Path(${quoted})` : `HERE / ${quoted}`)
}
