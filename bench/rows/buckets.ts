import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import type { ConfigInput } from '../../engine/config/schema.js'
import { packageRoot } from '../../engine/runtime/locations.js'
import { filesIn } from '../../engine/storage/testing/files-in.js'
import { bucketEnvironment } from '../../engine/storage/testing/loopback.js'
import { BucketServer } from '../bucket-server.js'
import { epochOfNewProcess, photoConfig, startEngine } from '../engine-peer.js'
import { throughput, type PeerProcess } from '../peer-process.js'
import { pytorchPeer } from '../pytorch-peer.js'
import type { BenchRow, Contender } from '../row.js'

const LATENCY_MS = 30

/** First epochs, each with an empty cache. The server runs here, so it takes its share of the same cores. */
const buckets: BenchRow = async (context) => {
  const server = await new BucketServer(LATENCY_MS).start()
  const environment = { ...process.env }
  const ownEnvironment = bucketEnvironment(server.origin)
  Object.assign(process.env, ownEnvironment)
  const cold = (config: ConfigInput, extent: 'epoch' | 'opened'): Contender => ({
    name: 'Batchscope, from a bucket',
    measure() {
      process.env.BATCHSCOPE_CACHE = mkdtempSync(path.join(context.scratch, 'cache-'))
      return startEngine(config).during(async (peer) => throughput(await peer.load(extent)))
    },
  })
  const rate = { unit: 'images/s', better: 'higher' } as const
  try {
    server.put(filesIn(context.photos()), 'photos/')
    const cores = availableParallelism()
    for (const [workers, how] of [
      [cores, 'a worker on every core'],
      [cores - 1, 'a core left for the network'],
    ] as const) {
      const local = (): PeerProcess => startEngine({ ...photoConfig(context.photos()), workers })
      await context.compare({
        ...rate,
        title: `Single photos, with ${LATENCY_MS} ms added to each request, and ${how}`,
        ours: cold({ ...photoConfig('s3://bucket/photos'), workers }, 'epoch'),
        peers: [{ ...epochOfNewProcess('From disk', local, 1), target: 0.8 }],
      })
    }
    const out = mkdtempSync(path.join(context.scratch, 'shards-'))
    execFileSync(context.python(), [path.join(packageRoot, 'bench/write_shards.py'), context.photos(), out], {
      stdio: 'inherit',
    })
    const shards = filesIn(path.join(out, 'tar'))
    server.put(shards, 'tar/')
    const pattern = `${server.origin}/bucket/tar/{${Object.keys(shards).join()}}`
    const peer = await pytorchPeer(context, { kind: 'tar', path: pattern, batchSize: 64 })
    await context
      .compare({
        ...rate,
        title: 'Tar shards from the same server, with our opening and indexing counted',
        ours: cold(photoConfig('s3://bucket/tar', 'jpg'), 'opened'),
        peers: [
          {
            ...epochOfNewProcess(`${peer.name}, with the start of its workers counted`, () => peer.start(), 1),
            target: 1,
          },
          { ...peer, name: `${peer.name}, with its workers already running` },
        ],
      })
      .finally(() => peer.close())
  } finally {
    server.close()
    for (const name of Object.keys(ownEnvironment)) delete process.env[name]
    Object.assign(process.env, environment)
  }
}

export default buckets
