/** What PyTorch's default_collate needs to be alike in all samples: see `layout_of` in `hosting/values.py`. */
export type Layout = Record<string, string | null>

/** Each part that most of these samples have, as it most often is. */
export function usualLayout(layouts: Layout[]): Layout {
  const names = new Set(layouts.flatMap((layout) => Object.keys(layout)))
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const seen = layouts.flatMap((layout) => (Object.hasOwn(layout, name) ? [layout[name]] : []))
      const count = (said: string | null): number => seen.filter((other) => other === said).length
      const usual = seen.reduce((most, said) => (count(said) > count(most) ? said : most))
      return seen.length > layouts.length / 2 ? [[name, usual]] : []
    }),
  )
}

/** Why a sample cannot share a batch with the usual ones, if it cannot. */
export function misfitOf(layout: Layout, usual: Layout): string | undefined {
  for (const [name, said] of Object.entries(layout)) {
    if (said === null) return `"${name}" is None or a Pillow image, and not a tensor.`
    const wanted = Object.hasOwn(usual, name) && usual[name]
    if (wanted && said !== wanted) return `"${name}" ${said}, and in other samples it ${wanted}.`
  }
  const absent = Object.keys(usual).find((name) => !Object.hasOwn(layout, name))
  return absent && `"${absent}" is absent, and other samples have it.`
}
