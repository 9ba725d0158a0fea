import { messageOf } from '../../errors/errors.js'
import { opError } from '../pipeline/op.js'
import { isAssistant } from './conversation.js'
import { stripped } from './python-text.js'
import type { CompileJinja, Message, Span, Tokenizer } from './types.js'

/* Noncharacters, which no text holds. */
const [OPEN, CLOSE, STAND_IN] = ['\ufdd0(\ufdd0', '\ufdd0)\ufdd0', '\ufdd0?\ufdd0']
const BLANKS = ' \t\r\n'

/** Makes `{% generation %}` print marks, and treat the white space around it as any block does. */
function withMarks(source: string): string {
  return source
    .replace(/\{%(-?)\s*generation\s*(-?)%\}/g, `{%$1 if true %}${OPEN}{% if true $2%}`)
    .replace(/\{%(-?)\s*endgeneration\s*(-?)%\}/g, `{%$1 endif %}${CLOSE}{% endif $2%}`)
}

function unmarked(marked: string): { text: string; blocks: Span[] } {
  const [first, ...rest] = marked.split(OPEN)
  let text = first
  const blocks = rest.map((piece): Span => {
    const start = text.length
    text += piece.replace(CLOSE, '')
    return [start, start + piece.indexOf(CLOSE)]
  })
  return { text, blocks }
}

/** One chat template: a conversation's text, and the parts of it that the assistant writes. `chat.py` is its twin. */
export class ChatFormat {
  private readonly template: (variables: object) => string
  private readonly endTokens: string[]
  /** What the template writes after the prompt for an answer and before the answer itself. The model must write it too. */
  private readonly opening: string

  constructor(source: string, variables: object, { named, added }: Tokenizer, compile: CompileJinja) {
    this.template = compile(withMarks(source), { documents: null, ...named, ...variables })
    const isStart = (token: string): boolean => token === named.bos_token && token !== named.eos_token
    this.endTokens = [...added.keys()]
      .filter((token) => !isStart(token) && stripped(token, 'strip', BLANKS) !== '')
      .sort((a, b) => b.length - a.length)
    this.opening = this.findOpening()
  }

  /** `spans` are those of the assistant's turns: all of them, the last, or with "all" none. */
  apply(messages: Message[], tools: unknown, trainOn: string): { text: string; spans: Span[] } {
    const { text, blocks } = this.render(messages, tools)
    if (trainOn === 'all') return { text, spans: [] }
    const turns = messages.flatMap((message, at) => (isAssistant(message) ? [at] : []))
    const from = trainOn === 'completion' ? -1 : 0
    const spans =
      blocks.length > 0 && (from === 0 || blocks.length === turns.length)
        ? blocks.slice(from).map((block) => this.withEndToken(text, block))
        : turns.slice(from).map((turn) => this.spanOf(text, messages, tools, turn))
    return { text, spans }
  }

  private render(messages: Message[], tools: unknown, prompts = false): { text: string; blocks: Span[] } {
    try {
      return unmarked(this.template({ messages, tools, add_generation_prompt: prompts }))
    } catch (error) {
      throw opError(`the template refuses the conversation: ${messageOf(error)}`)
    }
  }

  /** Undefined where the template refuses a conversation that is not the user's. */
  private attempt(messages: Message[], tools: unknown, prompts = false): string | undefined {
    try {
      return this.render(messages, tools, prompts).text
    } catch {
      return undefined
    }
  }

  private findOpening(): string {
    const asked = [{ role: 'user', content: 'Hello' }]
    const [bare, prompt] = [false, true].map((prompts) => this.attempt(asked, null, prompts))
    const [before] = this.attempt([...asked, { role: 'assistant', content: STAND_IN }], null)?.split(STAND_IN) ?? ['']
    const opening = prompt !== undefined && before.startsWith(prompt) ? before.slice(prompt.length) : ''
    // A template that writes no prompt for an answer would have its header taken for this.
    return prompt !== bare || stripped(opening, 'strip', BLANKS) === '' ? opening : ''
  }

  /** The length of the end token at the start of a text, with any blanks before it. */
  private closing(text: string): number {
    const rest = stripped(text, 'lstrip', BLANKS)
    const token = this.endTokens.find((candidate) => rest.startsWith(candidate))
    return token === undefined ? 0 : text.length - rest.length + token.length
  }

  private withEndToken(text: string, [start, end]: Span): Span {
    const written = stripped(text.slice(start, end), 'rstrip', BLANKS)
    const isEnded = this.endTokens.some((token) => written.endsWith(token))
    return [start, isEnded ? end : end + this.closing(text.slice(end))]
  }

  /** A turn is what changes when a stand-in takes its place. That is certain only if all the rest stays as it was. */
  private spanOf(text: string, messages: Message[], tools: unknown, turn: number): Span {
    const swapped = messages.with(turn, { role: messages[turn].role, content: STAND_IN })
    const pieces = this.attempt(swapped, tools)?.split(STAND_IN) ?? []
    if (pieces.length === 2) {
      const [head, tail] = pieces
      const before = head.endsWith(this.opening) ? head.slice(0, head.length - this.opening.length) : head
      const after = tail.slice(this.closing(tail))
      if (before.length + after.length <= text.length && text.startsWith(before) && text.endsWith(after))
        return [before.length, text.length - after.length]
    }
    throw opError(
      `the template does not write message ${turn + 1} in one place of its own, so the tokens to train on are not certain.\n` +
        'Put {% generation %} and {% endgeneration %} around the assistant\'s part of the template, or set "trainOn" to "all".',
    )
  }
}
