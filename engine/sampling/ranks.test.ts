import { expect, it } from 'vitest'
import { ranksFrom } from './ranks.js'

const variables = (text: string) => Object.fromEntries(text.split(' ').map((pair) => pair.split('=')))
const JOB = 'SLURM_JOB_ID=7 SLURM_NTASKS=4'

it.for([
  ['RANK= WORLD_SIZE=', 0, 1],
  ['LOCAL_RANK=-1', 0, 1],
  ['RANK=3 WORLD_SIZE=4 LOCAL_RANK=1', 3, 4],
  ['WORLD_SIZE=2 LOCAL_RANK=1 NODE_RANK=0', 1, 2],
  ['WORLD_SIZE=4 LOCAL_RANK=1 NODE_RANK=1 LOCAL_WORLD_SIZE=2', 3, 4],
  ['SLURM_PROCID=0 SLURM_NTASKS=2', 0, 2],
  [`${JOB} SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2`, 1, 2],
  [`${JOB} SLURM_PROCID=3 SLURM_STEP_ID=0 WORLD_SIZE=4 LOCAL_RANK=1`, 3, 4],
  [`${JOB} SLURM_PROCID=1 SLURM_STEP_ID=0 RANK=5 WORLD_SIZE=8`, 5, 8],
  [`${JOB} SLURM_PROCID=0`, 0, 1],
  [`${JOB} SLURM_PROCID=0 SLURM_STEP_ID=4294967290`, 0, 1],
  [`${JOB} SLURM_PROCID=1 OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4`, 2, 4],
  ['PMI_RANK=2 PMI_SIZE=3', 2, 3],
] as const)('reads %s', ([text, rank, worldSize]) => {
  expect(ranksFrom({}, variables(text))).toEqual({ rank, worldSize })
})

it.for([
  ['WORLD_SIZE=2', {}, /RANK is not set/],
  ['WORLD_SIZE=4 LOCAL_RANK=0 NODE_RANK=1', {}, /RANK is not set/],
  ['PMI_RANK=1 PMI_SIZE=3', { worldSize: 2 }, /RANK is not set/],
  ['LOCAL_RANK=1', {}, /nothing gives the world size/],
  ['RANK=one WORLD_SIZE=2', {}, /RANK is "one"/],
] as const)('refuses %s with %j', ([text, given, message]) => {
  expect(() => ranksFrom(given, variables(text))).toThrow(message)
})

it('prefers what it is given', () => {
  const launched = variables('RANK=1 WORLD_SIZE=broken')
  expect(ranksFrom({ rank: 2, worldSize: 3 }, launched)).toEqual({ rank: 2, worldSize: 3 })
  expect(ranksFrom({ worldSize: 1 }, launched)).toEqual({ rank: 0, worldSize: 1 })
})
