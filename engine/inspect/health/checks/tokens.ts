import type { SampleReader } from '../../../dataset/description.js'
import { rethrowUnlessSampleFault, toBatchscopeError } from '../../../errors/errors.js'
import { plural } from '../../../errors/wording.js'
import { TokenReader, type SampleTokens } from '../../../loader/plan/token-reader.js'
import { loadTokenizer } from '../../../ops/host/tokenizer.js'
import type { FieldPlan } from '../../../ops/pipeline/plan.js'
import { isAssistant, messagesIn } from '../../../ops/text/conversation.js'
import { IGNORED, type Message, type Tokenizer } from '../../../ops/text/types.js'
import type { Check, SampleFlag, ScannedField } from './check.js'

const UNTOKENISABLE = 'untokenisable'
const NOTHING_TO_TRAIN = 'nothing-to-train'
const DOUBLED_START = 'doubled-start-token'
const MISSING_END = 'missing-end-token'

/** White space, as vocabularies spell it. */
const BLANK = /^[\s▁ĠĊ]+$/

/** Looks at one field of each sample as the config's ops tokenise it. */
export class TokenChecker {
  private readonly special: Set<number>

  private constructor(
    private readonly field: string,
    private readonly tokens: TokenReader,
    private readonly tokenizer: Tokenizer,
  ) {
    this.special = new Set(tokenizer.added.values())
  }

  static async create(plan: FieldPlan): Promise<TokenChecker> {
    const tokenizer = await loadTokenizer(plan.output.tokens!.path)
    return new TokenChecker(plan.input.name, await TokenReader.create(plan, 0), tokenizer)
  }

  async flags(reader: SampleReader, index: number): Promise<SampleFlag[]> {
    const { field, tokens } = this
    try {
      const sample = await reader.read(index, tokens.names)
      const found = [...this.faultsOf(await tokens.tokensOf(sample, index)), ...this.startsWithin(sample[field])]
      return found.map(([kind, message]) => ({ kind, message, field }))
    } catch (error) {
      rethrowUnlessSampleFault(error)
      return [{ kind: UNTOKENISABLE, message: toBatchscopeError(error).message.split('\n')[0], field }]
    }
  }

  /** The template writes a start token of its own. */
  private *startsWithin(value: unknown): Generator<[kind: string, message: string]> {
    const start = this.tokenizer.named.bos_token
    const starts = ({ content }: Message): boolean =>
      typeof content === 'string' && content.trimStart().startsWith(start!)
    const at = start === undefined ? -1 : (messagesIn(value)?.findIndex(starts) ?? -1)
    if (at >= 0) yield [DOUBLED_START, `Message ${at + 1} starts with ${start}.`]
  }

  private *faultsOf({ ids, labels, cut, cutAt }: SampleTokens): Generator<[kind: string, message: string]> {
    const { named, added, spell } = this.tokenizer
    const [first, second] = Array.from(ids.data.subarray(0, 2), Number)
    const starts = named.bos_token === undefined ? this.special.has(first) : first === added.get(named.bos_token)
    if (starts && first === second) yield [DOUBLED_START, `It starts with ${spell(first)} twice.`]
    if (!labels) return
    const all = Array.from(labels.data, Number)
    // No token comes before the first, so it is never predicted.
    const trained = all.slice(1).filter((label) => label !== IGNORED)
    const byCut = `"maxLength" cuts off ${plural(cut, 'token')}`
    if (trained.length === 0) {
      yield [NOTHING_TO_TRAIN, cut > 0 ? `${byCut}, and none that is left is trained on.` : 'No token is trained on.']
    } else if (
      cut === 0 &&
      this.special.has(trained.at(-1)!) &&
      trained.slice(0, -1).every((id) => BLANK.test(spell(id) ?? ''))
    ) {
      yield [NOTHING_TO_TRAIN, 'The answer is empty, so only its end token is trained on.']
    } else if (cut > 0 && cutAt === all.length && all.at(-1) !== IGNORED) {
      if (!this.special.has(all.at(-1)!)) yield [MISSING_END, `${byCut}, and its end token with them.`]
    } else if (!trained.slice(-2).some((label) => this.special.has(label))) {
      // A template may put a line break after it.
      yield [MISSING_END, 'No end token closes what is trained on.']
    }
  }
}

/** What shows without a tokenizer. */
export function* unanswered(sample: ScannedField[]): Generator<SampleFlag> {
  const lists = sample.filter(({ field, value }) => field.name !== 'prompt' && messagesIn(value))
  if (lists.length > 0 && !lists.some(({ value }) => messagesIn(value)!.some(isAssistant)))
    yield { kind: NOTHING_TO_TRAIN, message: 'The assistant has no turn.', field: lists[0].field.name }
}

export const tokens: Check = {
  kinds: [
    {
      kind: UNTOKENISABLE,
      title: 'Cannot be tokenised',
      severity: 'error',
      advice: 'Loading stops at these. Mend or exclude them.',
    },
    {
      kind: NOTHING_TO_TRAIN,
      title: 'Nothing to train on',
      severity: 'warning',
      advice: 'These teach nothing, and a batch of only such samples has a NaN loss. Raise maxLength, or exclude them.',
    },
    {
      kind: DOUBLED_START,
      title: 'Doubled start tokens',
      severity: 'warning',
      advice:
        'The model is trained on a start that it never gets in use. Take the token out of the text, or turn addSpecialTokens off.',
    },
    {
      kind: MISSING_END,
      title: 'Missing end tokens',
      severity: 'warning',
      advice: 'A model that is not trained on the end token does not learn to stop. Raise maxLength, or add the token.',
    },
  ],
}
