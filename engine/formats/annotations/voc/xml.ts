import { SaxesParser } from 'saxes'
import { quoted } from '../faults.js'
import { declaredSize, numberOf, type Note } from '../objects.js'

interface Element {
  name: string
  text: string
  line: number
  children: Element[]
}

const SIDES = ['xmin', 'ymin', 'xmax', 'ymax']

function parseXml(xml: string): Element {
  const parser = new SaxesParser()
  const open: Element[] = [{ name: '', text: '', line: 1, children: [] }]
  const addText = (text: string): void => void (open.at(-1)!.text += text)
  parser.on('opentag', ({ name }) => {
    const element = { name, text: '', line: parser.line, children: [] }
    open.at(-1)!.children.push(element)
    open.push(element)
  })
  parser.on('closetag', () => void open.pop())
  parser.on('text', addText)
  parser.on('cdata', addText)
  parser.write(xml.trim()).close()
  return open[0].children[0]
}

function child(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((element) => element.name === name)
}

function textIn(parent: Element | undefined, name: string): string | undefined {
  return child(parent, name)?.text.trim()
}

/** Only the objects at the top count: a person's <part>s have names and boxes too. */
export function parseVoc(xml: string, labelOf: (name: string) => number): Note {
  const refuse = (fault: string): Note => ({ objects: [], fault })
  let root: Element
  try {
    root = parseXml(xml)
  } catch (error) {
    const [, line, problem] = /^(\d+):\d+: (.*?)\.?$/s.exec((error as Error).message) ?? []
    return refuse(`line ${line} is not valid XML (${problem})`)
  }
  if (root.name !== 'annotation') return refuse(`it holds <${root.name}>, and not <annotation>`)
  const objects: Note['objects'] = []
  for (const object of root.children.filter(({ name }) => name === 'object')) {
    const name = textIn(object, 'name')
    const entry = `object ${objects.length + 1} (${name ? `${quoted(name)}, ` : ''}line ${object.line})`
    if (!name) return refuse(`${entry} has no <name>`)
    const written = SIDES.map((side) => textIn(child(object, 'bndbox'), side))
    const box = written.map(numberOf)
    const bad = box.findIndex(Number.isNaN)
    if (bad >= 0) return refuse(`${entry} needs a number in <bndbox><${SIDES[bad]}>, and it is ${quoted(written[bad])}`)
    objects.push({ box, label: labelOf(name), flag: /^(1(\.0)?|true)$/i.test(textIn(object, 'difficult') ?? '') })
  }
  const size = child(root, 'size')
  return { objects, size: declaredSize(textIn(size, 'width'), textIn(size, 'height')) }
}
