/** The engine names an op by its place in the JSON, from 0. The config panel numbers them from 1. */
export function withOpsNumbered(message: string): string {
  return message.replace(
    /"(?:splits\.([^"]+?)\.)?transforms\.([^"]+?)\[(\d+)\](?:\.([^"]+))?"/g,
    (_path, split: string | undefined, field: string, at: string, key: string | undefined) =>
      `${key ? `"${key}" of ` : ''}op ${Number(at) + 1} of "${field}"${split ? ` in ${split}` : ''}`,
  )
}
