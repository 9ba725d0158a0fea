import { z } from 'zod'
import { BatchscopeError } from '../errors/errors.js'
import { suggest } from '../errors/wording.js'
import { batchOpSchemas } from '../ops/batch/schema.js'
import { CONFIG_VERSION, configSchema, settingsSchema, type Config, type Settings } from './schema.js'

type Issue = z.core.$ZodIssue
type KeyPath = readonly PropertyKey[]

function dotted(path: KeyPath): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`)).join('')
}

function child(value: unknown, key: PropertyKey): unknown {
  return (Object(value) as Record<PropertyKey, unknown>)[key]
}

/** The keys that `schema` accepts at `path`, following the branch of a union that `value` chose. */
function knownKeys(schema: z.core.$ZodType, value: unknown, path: KeyPath): string[] {
  if ('unwrap' in schema && !(schema instanceof z.ZodArray)) {
    return knownKeys((schema as z.ZodOptional).unwrap(), value, path)
  }
  if (schema instanceof z.ZodDiscriminatedUnion) {
    const tag = schema.def.discriminator
    const branches = schema.options as z.ZodObject<Record<string, z.ZodLiteral>>[]
    const branch = branches.find((option) => option.shape[tag].value === child(value, tag))
    return branch ? knownKeys(branch, value, path) : []
  }
  const [key, ...rest] = path
  if (schema instanceof z.ZodObject) {
    const shape = schema.shape as Record<PropertyKey, z.ZodType>
    return path.length === 0 ? Object.keys(shape) : knownKeys(shape[key], child(value, key), rest)
  }
  if (schema instanceof z.ZodArray) return knownKeys(schema.element, child(value, key), rest)
  return schema instanceof z.ZodRecord ? knownKeys(schema.valueType, child(value, key), rest) : []
}

function explain(issue: Issue, schema: z.ZodType, input: unknown): string {
  const key = dotted(issue.path) || 'the config'
  const value = issue.path.reduce(child, input)
  if (issue.code === 'unrecognized_keys') {
    const known = knownKeys(schema, input, issue.path)
    return issue.keys
      .map((name) => `Unknown key "${dotted([...issue.path, name])}". ${suggest(name, known)}`)
      .join('\n')
  }
  const choices = 'options' in issue ? issue.options : issue.code === 'invalid_value' ? issue.values : undefined
  const names = (choices as unknown[] | undefined)?.map(String)
  if (issue.code === 'custom') return `"${key}" ${issue.message}.`
  if (value === undefined) return `"${key}" is missing. ${names ? `Set it to ${names.join(' or ')}.` : 'Add it.'}`
  const shown = typeof value === 'bigint' ? `${value}n` : (JSON.stringify(value) ?? typeof value).slice(0, 80)
  if (names && /transforms\..*\.op$/.test(key) && typeof value === 'string' && Object.hasOwn(batchOpSchemas, value))
    return `"${key}" is ${shown}, which works on whole batches.\nMove it to "batchTransforms".`
  if (names) return `"${key}" cannot be ${shown}. ${suggest(typeof value === 'string' ? value : shown, names)}`
  return `"${key}" cannot be ${shown}. ${requirement(issue)}`
}

function requirement(issue: Issue): string {
  if (issue.code === 'invalid_union') {
    const forms = new Set(issue.errors.map(([first]) => requirement(first).replace(/^It must |\.$/g, '')))
    return `It must ${[...forms].join(', or ')}.`
  }
  if (issue.code === 'invalid_type') {
    const names: Partial<Record<string, string>> = {
      int: 'a whole number',
      tuple: 'a list',
      array: 'a list',
      object: 'an object',
      record: 'an object',
      boolean: 'true or false',
    }
    return `It must be ${names[issue.expected] ?? `a ${issue.expected}`}.`
  }
  if (issue.code !== 'too_small' && issue.code !== 'too_big') return `${issue.message}.`
  const bound =
    issue.code === 'too_small'
      ? `${issue.inclusive === false ? 'above' : 'at least'} ${issue.minimum}`
      : `${issue.inclusive === false ? 'below' : 'at most'} ${issue.maximum}`
  return issue.origin === 'array' || issue.origin === 'string'
    ? `It must have a length of ${bound}.`
    : `It must be ${bound}.`
}

export function refuseClosures(value: unknown, path: KeyPath = []): void {
  if (typeof value === 'function') {
    throw new BatchscopeError(
      'NOT_SERIALISABLE',
      `"${dotted(path)}" is a function, and a function cannot be sent to worker threads.\n` +
        'Make it the default export of an ES module, and name that: { op: "module", path } for a transform, ' +
        '{ kind: "module", path } for a collator.',
      { path: dotted(path) },
    )
  }
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || path.length > 8) return
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === 'function' || typeof inner === 'object') {
      refuseClosures(inner, [...path, Array.isArray(value) ? Number(key) : key])
    }
  }
}

/** Ops may hold ops, and the schema follows them by recursion. */
function attempt<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  source: string,
): z.ZodSafeParseResult<z.output<Schema>> {
  try {
    return schema.safeParse(input)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    throw new BatchscopeError('CONFIG_INVALID', `Invalid ${source}: it is nested too deeply.\nList its ops in turn.`)
  }
}

export function parseWith<Schema extends z.ZodType>(schema: Schema, input: unknown, source: string): z.output<Schema> {
  const result = attempt(schema, input, source)
  if (result.success) return result.data
  refuseClosures(input)
  const { issues } = result.error
  const lines = issues.slice(0, 5).map((issue) => explain(issue, schema, input))
  throw new BatchscopeError('CONFIG_INVALID', `Invalid ${source}: ${lines.join('\n')}`, {
    path: dotted(issues[0].path),
  })
}

/** Validates a config and fills in its defaults. `source` names it in errors. */
export function parseConfig(input: unknown, source = 'config'): Config {
  const version = child(input, 'version')
  if (typeof version === 'number' && version > CONFIG_VERSION) {
    throw new BatchscopeError(
      'CONFIG_INVALID',
      `Invalid ${source}: it has "version" ${version}, and this Batchscope reads version ${CONFIG_VERSION}.\nUpdate Batchscope.`,
      { path: 'version' },
    )
  }
  return parseWith(configSchema, input, source)
}

export function parseSettings(input: unknown): Settings {
  return parseWith(settingsSchema, input, 'loader options')
}
