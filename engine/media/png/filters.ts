import { corrupt } from '../problems.js'

/** Undoes a row's filter in place. `step` is the distance in bytes to the pixel on the left. */
export function unfilterRow(filter: number, row: Uint8Array, above: Uint8Array, step: number): void {
  const { length } = row
  switch (filter) {
    case 0:
      return
    case 1:
      for (let at = step; at < length; at++) row[at] += row[at - step]
      return
    case 2:
      for (let at = 0; at < length; at++) row[at] += above[at]
      return
    case 3:
      for (let at = 0; at < step; at++) row[at] += above[at] >> 1
      for (let at = step; at < length; at++) row[at] += (row[at - step] + above[at]) >> 1
      return
    case 4:
      for (let channel = 0; channel < step; channel++) unfilterPaeth(row, above, channel, step)
      return
    default:
      throw corrupt('PNG', `a row has the unknown filter ${filter}`)
  }
}

/** Chooses by masks, since in a photo these branches cannot be predicted. */
function unfilterPaeth(row: Uint8Array, above: Uint8Array, channel: number, step: number): void {
  let left = 0
  let corner = 0
  for (let at = channel; at < row.length; at += step) {
    const up = above[at]
    const toLeft = magnitude(up - corner)
    const toUp = magnitude(left - corner)
    const toCorner = magnitude(left + up - 2 * corner)
    const upIsNearer = (toUp - toLeft) >> 31
    const nearer = left ^ ((left ^ up) & upIsNearer)
    const cornerIsNearest = (toCorner - (toLeft ^ ((toLeft ^ toUp) & upIsNearer))) >> 31
    left = (row[at] + (nearer ^ ((nearer ^ corner) & cornerIsNearest))) & 0xff
    row[at] = left
    corner = up
  }
}

function magnitude(value: number): number {
  return (value ^ (value >> 31)) - (value >> 31)
}
