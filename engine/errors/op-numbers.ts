const OP_PATH = /"(?:splits\.([^"]+?)\.)?transforms\.([^"]+?)((?:\[\d+\]\.transforms)*\[\d+\])(?:\.([^"]+))?"/g

interface Numbering {
  /** The split that was being loaded, for a path that names none. */
  split?: string
  /** Also gives the path, for one who edits the JSON. */
  keepsPath?: boolean
}

/** The engine names an op by its place in the JSON, from 0. People, and the config panel, number them from 1. */
export function withOpsNumbered(message: string, { split: loaded, keepsPath }: Numbering = {}): string {
  return message.replace(OP_PATH, (path, named: string | undefined, field: string, places: string, key?: string) => {
    const split = named ?? loaded
    // An op inside another is numbered as 2.1.
    const numbers = places.match(/\d+/g)!.map((at) => Number(at) + 1)
    const op = `op ${numbers.join('.')} of "${field}"${split ? ` in ${split}` : ''}`
    return `${key ? `"${key}" of ` : ''}${op}${keepsPath ? ` (${path})` : ''}`
  })
}
