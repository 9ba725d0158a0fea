import { call, type PythonValue } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import type { Field } from '../dataset/sample.js'
import { messageOf } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { defineOp, misfit, opError } from './pipeline/op.js'
import { ChatFormat } from './text/chat-format.js'
import { conversationOf } from './text/conversation.js'
import { labelsWithin, tokenParameters, tokensOutput, truncated } from './text/sequence.js'

function toolsColumn({ tools }: { tools?: unknown }, fields: readonly Field[] = []): string | undefined {
  if (tools === undefined) return fields.find(({ name }) => name === 'tools')?.name
  return typeof tools === 'string' ? tools : undefined
}

/** Null for none, which is how `transformers` tells a template. */
function toolsIn(value: unknown, parsed: (value: unknown) => unknown): unknown[] | null {
  const tools = parsed(value || null)
  if (tools !== null && !Array.isArray(tools)) throw opError('its tools are not a list.')
  return tools?.length ? tools.map(parsed) : null
}

export const chatTemplate = defineOp({
  schema(kit) {
    const { z } = kit
    const { maxLength, prefix } = tokenParameters(kit)
    return z.strictObject({
      op: z.literal('chatTemplate'),
      path: z.string().min(1).describe('A folder from save_pretrained.'),
      maxLength,
      trainOn: z
        .enum(['assistant', 'completion', 'all'])
        .default('assistant')
        .describe("The assistant's turns, the last of those, or every token."),
      template: z.string().min(1).optional().describe("The name of one of the tokenizer's templates."),
      tools: z
        .union([z.string(), z.array(z.union([z.record(z.string(), z.json()), z.string()]))])
        .optional()
        .describe('A column, or a list of JSON schemas. By default the column "tools", if there is one.'),
      prefix,
      variables: z
        .record(z.string(), z.json())
        .optional()
        .describe('For the template, such as { "enable_thinking": false }.'),
    })
  },
  paths: { path: 'tokenizer' },
  takes: 'words',
  columns: (config, fields) => [toolsColumn(config, fields) ?? []].flat(),
  output: ({ path, prefix = '' }, field) => tokensOutput(field, path, prefix),
  async create(config, { columns }, host) {
    const { path, maxLength, trainOn, variables = {} } = config
    const [tokenizer, compile, parseJson] = await Promise.all([
      host.loadTokenizer(path),
      host.loadJinja(),
      host.loadJsonParser(),
    ])
    /** A table may hold nested values as text. */
    const parsed = (value: unknown): unknown => {
      try {
        return typeof value === 'string' ? parseJson(value) : value
      } catch {
        return value
      }
    }
    const { templates, pad, cutsStart } = tokenizer
    const formatOf = (name: string): ChatFormat => {
      const source = templates.get(name)
      if (source === undefined) {
        throw misfit(
          templates.size === 0
            ? `${path} has no chat template.\nGive the folder of a chat model's tokenizer, or use the template and tokenize ops.`
            : `${path} has no chat template named "${name}".\nSet "template" to one of: ${listOf([...templates.keys()])}.`,
        )
      }
      if (source.trim() === '') throw misfit(`the chat template of ${path} is empty.\nDownload or save it again.`)
      try {
        return new ChatFormat(source, variables, tokenizer, compile)
      } catch (error) {
        throw misfit(`the chat template of ${path} cannot be read: ${messageOf(error)}\nMend its syntax.`)
      }
    }
    const usual = formatOf(config.template ?? 'default')
    const withTools = config.template === undefined && templates.has('tool_use') ? formatOf('tool_use') : usual
    const column = toolsColumn(config, columns)
    return async (value, context) => {
      const messages = conversationOf(parsed(value))
      if (!messages) {
        throw opError(
          'it needs a list of messages, each with a "role" and a "content".\n' +
            'Mend or exclude the sample. To make messages from columns, put a template op with a "completion" first.',
        )
      }
      const tools = toolsIn(column === undefined ? config.tools : context.sample[column], parsed)
      const { text, spans } = (tools ? withTools : usual).apply(messages, tools, trainOn)
      const encoded = await tokenizer.encode(text, false)
      const lists = [encoded.ids, trainOn === 'all' ? encoded.ids : labelsWithin(spans, text, encoded)]
      const [input_ids, labels] = truncated(lists, { maxLength, cutsStart, pad }, [0, 0], context)
      return { input_ids, labels }
    }
  },
  torch: (config, { columns }, file) => ({
    on: 'value',
    code: call('chat.ChatTemplate', [file(config.path)], {
      max_length: config.maxLength,
      train_on: unless(config.trainOn, 'assistant'),
      template: config.template,
      tools: toolsColumn(config, columns) ?? config.tools,
      variables: config.variables as PythonValue | undefined,
      prefix: config.prefix,
    }),
  }),
})
