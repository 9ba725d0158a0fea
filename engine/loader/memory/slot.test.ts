import fc from 'fast-check'
import { expect, it } from 'vitest'
import { SlotPool } from './slot-pool.js'
import { finish, issueTickets, leaveParcel, parcelsIn } from './slot.js'

function poolOf(arenaBytes: number) {
  const pool = new SlotPool({ rowBytes: [], onDrop: () => undefined })
  pool.arenaBytesPerSample = arenaBytes
  pool.configure(1, 1)
  return pool
}

it("reports each of a job's tickets once, and the last only when every share is finished", () => {
  const slot = poolOf(0).take(1)
  const share = fc.record({ own: fc.integer({ min: 1, max: 9 }), quietly: fc.boolean() })
  const counted = fc.property(fc.array(share, { minLength: 1 }), fc.boolean(), (shares, abandoned) => {
    if (abandoned) finish(slot, issueTickets(slot, 5), 3, true)
    let owed = shares.reduce((sum, { own }) => sum + own, 0)
    const tickets = issueTickets(slot, owed)
    for (const { own, quietly } of shares) {
      expect(owed).toBeGreaterThan(0)
      owed -= finish(slot, tickets, own, quietly)
    }
    expect(owed).toBe(0)
  })
  fc.assert(counted, { seed: 1 })
})

it('leaves the unreported tickets to the last worker, when a cancel finds none to claim', () => {
  const slot = poolOf(0).take(1)
  const tickets = issueTickets(slot, 2)
  // As a worker leaves them just before it takes the count.
  slot.header.fill(2, -2)
  expect(finish(slot, tickets, 0)).toBe(0)
  expect(slot.header.at(-1)).toBe(2)
})

it('gives back the parcels that found room, and none of the batch before', () => {
  const pool = poolOf(256)
  const kept = fc.property(fc.array(fc.uint8Array({ maxLength: 200, size: 'max' })), (parcels) => {
    const slot = pool.take(1)
    const left = parcels.filter((bytes) => leaveParcel(slot, bytes))
    expect(left.length > 0).toBe(parcels.length > 0)
    expect(parcelsIn(slot).map((bytes) => [...bytes])).toEqual(left.toReversed().map((bytes) => [...bytes]))
    pool.give(slot, 1)
  })
  fc.assert(kept, { seed: 1 })
})
