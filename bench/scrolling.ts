import type { Locator, Page } from '@playwright/test'

export const WINDOW = { width: 1440, height: 900 }
/** Its multiples spread evenly, and never repeat. */
export const GOLDEN_SHARE = 0.618_034

/** Browse's grid, once it shows a picture. */
export async function sampleGrid(page: Page): Promise<Locator> {
  await page.setViewportSize(WINDOW)
  const grid = page.getByRole('grid', { name: 'Samples' })
  await grid.locator('canvas').first().waitFor({ timeout: 120_000 })
  return grid
}

/** Runs in the page. Moves the scrollbar, and times the wait until a frame is drawn with every tile new and filled. */
export async function timeScroll(grid: HTMLElement, move: { share: number } | { screens: number }): Promise<number> {
  const frame = (): Promise<number> => new Promise(requestAnimationFrame)
  const firstRow = (): string | null | undefined => grid.querySelector('[role="row"]')?.ariaRowIndex
  const before = firstRow()
  const start = performance.now()
  if ('share' in move) grid.scrollTop = move.share * (grid.scrollHeight - grid.clientHeight)
  else grid.scrollTop = (grid.scrollTop + move.screens * grid.clientHeight) % (grid.scrollHeight - grid.clientHeight)
  do {
    await frame()
    if (performance.now() - start > 30_000) throw new Error('The grid did not fill.')
  } while (firstRow() === before || grid.querySelector('[aria-busy="true"]'))
  if (grid.querySelector('.picture-error')) throw new Error('A thumbnail could not be read.')
  await frame()
  return performance.now() - start
}
