import { BatchscopeError } from '../../errors/errors.js'

export function invalid(path: string, problem: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', `Invalid config: "${path}" ${problem}`, { path })
}
