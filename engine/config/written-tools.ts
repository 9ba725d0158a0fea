import { entriesAsWritten, isFloatAt } from '../dataset/as-written.js'
import { BatchscopeError } from '../errors/errors.js'
import { pythonFloat } from '../ops/text/python-text.js'

type Members = Partial<Record<string, unknown>>

function textOf(value: unknown, isFloat = false): string {
  if (typeof value === 'bigint') return String(value)
  if (isFloat) return pythonFloat(value as number)
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map((item, at) => textOf(item, isFloatAt(value, at))).join()}]`
  const member = ([key, inner]: [string, unknown]): string =>
    `${JSON.stringify(key)}:${textOf(inner, isFloatAt(value, key))}`
  return `{${entriesAsWritten(value).map(member).join()}}`
}

function mend(parsed: unknown, written: unknown): void {
  if (typeof parsed !== 'object' || parsed === null) return
  const [own, exact] = [parsed, written] as Members[]
  if (own.op !== 'chatTemplate') return Object.keys(own).forEach((key) => mend(own[key], exact[key]))
  if (Array.isArray(own.tools)) {
    const texts = (exact.tools as unknown[]).map((tool) => textOf(tool))
    own.tools = own.tools.map((tool: unknown, at) => (texts[at] === JSON.stringify(tool) ? tool : texts[at]))
  }
  for (const [name, value] of Object.entries(Object(own.variables) as Members)) {
    const variables = Object(exact.variables) as Members
    const text = textOf(variables[name], isFloatAt(variables, name))
    if (text === JSON.stringify(value)) continue
    throw new BatchscopeError(
      'CONFIG_INVALID',
      `"${name}" in the "variables" of chatTemplate is ${text}, and would reach the template as ${JSON.stringify(value)}.\n` +
        'Write it as text, in quotes.',
    )
  }
}

/**
 * A config is copied as plain JSON, which would turn a tool's 1.0 into 1 and so change the tokens. In `parsed`, which
 * came from `text`, each tool that would change is replaced by its JSON text.
 */
export async function keepToolsAsWritten(parsed: unknown, text: string): Promise<void> {
  if (text.includes('"chatTemplate"')) mend(parsed, (await import('../formats/table/json.js')).parseJson(text))
}
