/** The engine names an op by its place in the JSON, from 0. The config panel numbers them from 1. */
export function withOpsNumbered(message: string): string {
  return message.replace(
    /"(?:splits\.([^"]+?)\.)?transforms\.([^"]+?)((?:\[\d+\]\.transforms)*\[\d+\])(?:\.([^"]+))?"/g,
    (_path, split: string | undefined, field: string, places: string, key: string | undefined) =>
      `${key ? `"${key}" of ` : ''}op ${places
        .match(/\d+/g)!
        .map((at) => Number(at) + 1)
        .join('.')} of "${field}"${split ? ` in ${split}` : ''}`,
  )
}
