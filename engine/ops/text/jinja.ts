import * as library from '@huggingface/jinja'
import { entriesAsWritten, isFloatAt } from '../../dataset/as-written.js'
import { dumped, equal, itemsOf, written, type Held } from './jinja-values.js'
import { formatDate, pythonLength, stripped } from './python-text.js'

/* The library's scopes and syntax nodes, whose own declarations do not resolve under Node's rules. */
interface Scope {
  set(name: string, value: unknown): void
  setVariable(name: string, value: Held): void
  lookupVariable(name: string): Held
}
const { Environment, Interpreter, Template } = library as unknown as {
  Environment: new (parent?: Scope) => Scope
  Interpreter: new (scope: Scope) => { evaluate(node: Node | undefined, scope: Scope): Held; run(program: Node): Held }
  Template: new (source: string) => { parsed: Node }
}
interface Node {
  type: string
  value?: unknown
  key: Node
  operand: Node
  filter: Node
  callee: Node
  object: Node
  property: Node
  computed: boolean
  args: Node[]
  left: Node
  right: Node
  operator: { value: string }
  test: Node
  negate: boolean
  iterable: Node
}

const STRIPS = ['strip', 'lstrip', 'rstrip']
const STATEMENTS = ['If', 'For', 'Set', 'Macro', 'Comment', 'Break', 'Continue', 'StringLiteral']
const LOOPED = ['ObjectValue', 'TupleValue', 'UndefinedValue']

const literal = (type: string, value: unknown): Node => ({ type, value }) as Node

/** A value as the literal that gives it. The library's own conversion knows neither whole floats nor the order of keys. */
function literalOf(value: unknown, isFloat = false): Node {
  if (typeof value === 'string') return literal('StringLiteral', value)
  if (typeof value === 'bigint')
    return literal('IntegerLiteral', Number.isSafeInteger(Number(value)) ? Number(value) : value)
  if (typeof value === 'number')
    return literal(isFloat || !Number.isInteger(value) ? 'FloatLiteral' : 'IntegerLiteral', value)
  if (typeof value === 'boolean') return literal('Identifier', String(value))
  if (typeof value !== 'object' || value === null) return literal('Identifier', value === null ? 'none' : '')
  if (Array.isArray(value))
    return literal(
      'ArrayLiteral',
      value.map((item, at) => literalOf(item, isFloatAt(value, at))),
    )
  const members = entriesAsWritten(value).map(([key, inner]) => [
    literalOf(key),
    literalOf(inner, isFloatAt(value, key)),
  ])
  return literal('ObjectLiteral', members)
}

/** Jinja's `title`, whose words start after fewer characters than those of Python's. */
function titled(text: string): string {
  return text.replace(
    /([^-\s({[<])([^-\s({[<]*)/gu,
    (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase(),
  )
}

/** Puts Python's meaning in place of JavaScript's, wherever the library would silently render other text than Jinja. */
class PythonInterpreter extends Interpreter {
  override evaluate(node: Node | undefined, scope: Scope): Held {
    return (node && this.asPython(node, scope)) ?? super.evaluate(node, scope)
  }

  private asPython(node: Node, scope: Scope): Held | undefined {
    const valueOf = (inner: Node): Held => this.evaluate(inner, scope)
    const text = (value: string): Held => super.evaluate(literal('StringLiteral', value), scope)
    const truth = (value: boolean): Held => scope.lookupVariable(String(value))
    /** Leaves the node to the library, with its operand already worked out. */
    const usual = (operand: Held): Held => super.evaluate({ ...node, operand: literal('Known', operand) }, scope)
    switch (node.type) {
      case 'Known':
        return node.value as Held
      case 'Printed':
        return text(written(valueOf(node.value as Node)))
      case 'Looped': {
        const looped = valueOf(node.value as Node)
        return looped.type === 'UndefinedValue' ? super.evaluate(literal('ArrayLiteral', []), scope) : looped
      }
      case 'BinaryExpression': {
        const operator = node.operator.value
        if (operator === '~') return text(written(valueOf(node.left)) + written(valueOf(node.right)))
        if (operator !== '==' && operator !== '!=') return undefined
        return truth(equal(valueOf(node.left), valueOf(node.right)) === (operator === '=='))
      }
      case 'TestExpression': {
        if (node.test.value === 'float') return truth((valueOf(node.operand).type === 'FloatValue') !== node.negate)
        if (node.test.value !== 'iterable') return undefined
        const operand = valueOf(node.operand)
        return LOOPED.includes(operand.type) ? truth(!node.negate) : usual(operand)
      }
      case 'MemberExpression': {
        if (!node.computed || node.property.type === 'SliceExpression') return undefined
        const [object, property] = [node.object, node.property].map(valueOf)
        if (typeof object.value === 'string' && typeof property.value === 'number')
          return valueOf(literalOf(Array.from(object.value).at(property.value)))
        return super.evaluate(
          { ...node, object: literal('Known', object), property: literal('Known', property) },
          scope,
        )
      }
      case 'CallExpression': {
        const { type, object, property, computed } = node.callee
        if (type !== 'MemberExpression' || computed || !STRIPS.includes(property.value as string)) return undefined
        const [{ value }, characters] = [object, ...node.args].map(valueOf) as [Held, Held?]
        if (typeof value !== 'string') throw new Error(`${property.value as string}() needs text`)
        return text(stripped(value, property.value as string, (characters?.value ?? undefined) as string | undefined))
      }
      case 'FilterExpression': {
        const name = node.filter.value ?? node.filter.callee.value
        const operand = valueOf(node.operand)
        if (name === 'string') return text(written(operand))
        const argument = (keyword: string, position: number): Held | undefined => {
          const given = node.filter.type === 'CallExpression' ? node.filter.args : []
          const isNamed = ({ type }: Node): boolean => type === 'KeywordArgumentExpression'
          const named = given.find((one) => isNamed(one) && one.key.value === keyword)?.value as Node | undefined
          const found = named ?? given.filter((one) => !isNamed(one)).at(position)
          const held = found && valueOf(found)
          return held?.type === 'NullValue' ? undefined : held
        }
        if (name === 'title') return text(titled(written(operand)))
        if (name === 'trim')
          return text(stripped(written(operand), 'strip', argument('chars', 0)?.value as string | undefined))
        if (name === 'tojson')
          return text(dumped(operand, ['ensure_ascii', 'indent', 'separators', 'sort_keys'].map(argument)))
        if (name === 'join' && Array.isArray(operand.value) && !argument('attribute', 1))
          return usual(valueOf(literalOf(itemsOf(operand).map(written))))
        if (name !== 'length' || (typeof operand.value !== 'string' && operand.type !== 'UndefinedValue'))
          return usual(operand)
        return super.evaluate(literal('IntegerLiteral', pythonLength(written(operand))), scope)
      }
      default:
        return undefined
    }
  }
}

/** Marks what is printed or looped over: the library prints nothing for None and JSON for a dict, and refuses the undefined. */
function mark(node: Node): void {
  if (node.type === 'For' && node.iterable.type !== 'SelectExpression') node.iterable = literal('Looped', node.iterable)
  for (const [key, block] of Object.entries(node) as [string, Node[]][]) {
    if (!['body', 'alternate', 'defaultBlock'].includes(key)) continue
    block.forEach((inner, at) => {
      mark(inner)
      if (!STATEMENTS.includes(inner.type)) block[at] = literal('Printed', inner)
    })
  }
}

function range(first: number, end?: number, step = 1): number[] {
  const [start, stop] = end === undefined ? [0, first] : [first, end]
  const length = Math.max(0, Math.ceil((stop - start) / step))
  if (!(length <= 100_000)) throw new Error('the range is too large')
  return Array.from({ length }, (_, at) => start + at * step)
}

const GLOBALS = {
  ...{ true: true, false: false, none: null, True: true, False: false, None: null },
  range,
  strftime_now: (format: string) => formatDate(format, new Date()),
  raise_exception(message: string): never {
    throw new Error(message)
  },
}

const globals = new Environment()
for (const [name, value] of Object.entries(GLOBALS)) globals.set(name, value)

function scopeOf(variables: object, parent: Scope): Scope {
  const scope = new Environment(parent)
  const reader = new Interpreter(globals)
  for (const [name, value] of Object.entries(variables))
    scope.setVariable(name, reader.evaluate(literalOf(value), globals))
  return scope
}

/** A template that renders as it does under `transformers`. `fixed` are the variables that every call has. */
export function compileJinja(source: string, fixed: object): (variables: object) => string {
  const { parsed } = new Template(source.replace(/\r\n?/g, '\n'))
  mark(parsed)
  const outer = scopeOf(fixed, globals)
  return (variables) => new PythonInterpreter(scopeOf(variables, outer)).run(parsed).value as string
}
