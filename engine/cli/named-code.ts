import type { Config } from '../config/schema.js'
import { BatchscopeError } from '../errors/errors.js'
import { codeOf, parseReference } from '../hosted/reference.js'
import type { OwnTarget } from '../tune/own/start.js'
import { confirm } from './question.js'

export interface CodeFlags {
  python?: string
  allowModules?: boolean
}

export const PYTHON_FLAG = ['--python <file>', 'a Python with torch, for FILE.py:NAME'] as const
export const CONSENT_FLAG = ['--allow-modules', "run the code that a config's dataset names without asking"] as const

/** To give code's own path on the command line is to ask for it to be run. A config may come from anyone. */
export async function requireConsent(module: string, { allowModules }: CodeFlags): Promise<void> {
  const risk = 'A module can do anything that you can do on this computer.'
  if (allowModules || (await confirm(`This config's dataset is the module ${module}\n${risk} Run it?`))) return
  throw new BatchscopeError(
    'CONSENT_NEEDED',
    `This config's dataset is the module ${module}, which was not run. ${risk}\nIf you trust its author, add --allow-modules.`,
    { path: module },
  )
}

/** The user's DataLoader takes no setting but the timeout, and to pass over one would measure something else. */
async function refuseSettings(config: Config): Promise<void> {
  const [{ parseConfig }, { sameJson }] = await Promise.all([
    import('../config/parse.js'),
    import('../config/same-json.js'),
  ])
  const bare = parseConfig({ $schema: config.$schema, version: config.version, dataset: { path: config.dataset.path } })
  const differing = <Part extends object>(part: Part, plain: Part): string[] =>
    (Object.keys(part) as (keyof Part & string)[]).filter((key) => !sameJson(part[key], plain[key]))
  const [key] = [
    ...differing(config, bare).filter((name) => name !== 'dataset' && name !== 'timeoutMs'),
    ...differing({ ...config.dataset, format: undefined }, bare.dataset).map((name) => `dataset.${name}`),
  ]
  if (!key) return
  const message = `"${key}" cannot change what Python code loads.\nRemove it, and do that in ${config.dataset.path}.`
  throw new BatchscopeError('CONFIG_INVALID', message, { path: key })
}

/** The DataLoader to measure, if PATH is `FILE.py:NAME` or is `config`, which names one. */
export async function ownTargetAt(
  location: string,
  config: Config | undefined,
  flags: CodeFlags & { split?: string },
): Promise<OwnTarget | undefined> {
  const { absolutePath } = await import('../config/file.js')
  const reference = config ? codeOf(config.dataset) : parseReference(absolutePath(location))
  if (!reference) return undefined
  if ((flags.split ?? 'train') !== 'train') {
    throw new BatchscopeError(
      'USAGE',
      "Python code has no splits.\nLeave out --split, and name that split's DataLoader.",
    )
  }
  if (config) await refuseSettings(config)
  if (config && reference.name) await requireConsent(reference.file, flags)
  return { ...reference, python: flags.python, timeoutMs: config?.timeoutMs }
}
