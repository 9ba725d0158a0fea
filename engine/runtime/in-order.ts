/** The result of `work` for each item in turn, with up to `width` of them under way. */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  width: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = []
  for (let next = 0; next < items.length || running.length > 0;) {
    while (next < items.length && running.length < width) {
      const result = work(items[next++])
      // A failure is raised when its turn comes, which may be never.
      result.catch(() => undefined)
      running.push(result)
    }
    yield await running.shift()!
  }
}
