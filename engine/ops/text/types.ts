/** What the loss leaves out. */
export const IGNORED = -100

/** A run of a text, from its first character to the one after its last. */
export type Span = [start: number, end: number]

export interface Message {
  role: string
  content?: unknown
  [member: string]: unknown
}

/** What an op tells the loader of the ids that it gave. */
export interface TokenNote {
  /** The tokenizer's pad token, where it has one. */
  pad?: number
  /** How many tokens `maxLength` cut off, and how many of those that are left come before them. */
  cut: number
  cutAt: number
}

export interface EncodedText {
  ids: number[]
  /** A token's run of the text, in code points. Those that frame it have none. */
  spanOf: (token: number) => Span
  /** How many special tokens the tokenizer put before the text, and after it. */
  frame(): [before: number, after: number]
}

/** A Hugging Face tokenizer, with what its folder says of it. */
export interface Tokenizer {
  /** `bos_token`, `eos_token` and the like, as text. */
  named: Partial<Record<string, string>>
  /** The id of each token that is matched whole, and never made from a text's characters. */
  added: Map<string, number>
  pad?: number
  /** By name. A lone one is "default". */
  templates: Map<string, string>
  /** The limit in `tokenizer.json`. */
  truncation?: { maxLength: number; cutsStart: boolean }
  /** Whether `transformers` would cut a text at its start. */
  cutsStart: boolean
  /** How many special tokens frame a text. */
  framing: number
  encode: (text: string, addSpecialTokens: boolean) => Promise<EncodedText>
  /** A token as the vocabulary spells it. */
  spell: (id: number) => string | null
  decode(ids: number[]): Promise<string>
}

export type CompileJinja = (source: string, fixed: object) => (variables: object) => string
