/** Runs work one piece at a time, in the order that it was asked for. A failure does not hold up the rest. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve()

  take<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.last.then(work)
    // The result is dropped, so that it is not kept in memory until the next turn.
    this.last = result.then(
      () => undefined,
      () => undefined,
    )
    return result
  }
}
