const SPECIAL = ['<pad>', '<s>', '</s>', '<|im_start|>', '<|im_end|>']
const WORD = / ?\w+/g

export const [PAD, START, END, , TURN_END] = SPECIAL.keys()

export const CHAT_ML =
  "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}{% endfor %}" +
  "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"

/** The files of a `save_pretrained` folder named "tokenizer". It knows the words of `text`, and spells all else in bytes. */
export function tokenizerFiles(text = '', template = CHAT_ML): Record<string, string> {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`)
  const tokens = new Set([...SPECIAL, ...bytes, 'system', 'user', 'assistant', ...(text.match(WORD) ?? [])])
  const plain = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true }
  const framed = [{ SpecialToken: { id: '<s>', type_id: 0 } }, { Sequence: { id: 'A', type_id: 0 } }]
  const definition = {
    version: '1.0',
    added_tokens: SPECIAL.map((content, id) => ({ id, content, ...plain })),
    pre_tokenizer: { type: 'Split', pattern: { Regex: WORD.source }, behavior: 'Isolated', invert: false },
    post_processor: {
      type: 'TemplateProcessing',
      single: framed,
      pair: framed,
      special_tokens: { '<s>': { id: '<s>', ids: [START], tokens: ['<s>'] } },
    },
    decoder: { type: 'Sequence', decoders: [{ type: 'ByteFallback' }, { type: 'Fuse' }] },
    model: {
      type: 'BPE',
      byte_fallback: true,
      ignore_merges: true,
      vocab: Object.fromEntries([...tokens].map((token, id) => [token, id])),
      merges: [],
    },
  }
  return {
    'tokenizer/tokenizer.json': JSON.stringify(definition),
    'tokenizer/tokenizer_config.json': JSON.stringify({ pad_token: '<pad>', bos_token: '<s>', eos_token: '</s>' }),
    'tokenizer/chat_template.jinja': template,
  }
}

/** The user and the assistant in turn. */
export function turns(...texts: string[]): { role: string; content: string }[] {
  return texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }))
}

export function jsonLines(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('')
}
