import { once } from 'node:events'
import type { AddressInfo, Server } from 'node:net'

/** Gives the server's origin. */
export async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening')
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** The variables that lead every client of S3 to `origin`, and nowhere else. */
export function bucketEnvironment(origin: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: origin,
    AWS_ENDPOINT_URL_S3: origin,
    AWS_ACCESS_KEY_ID: 'dummy-id',
    AWS_SECRET_ACCESS_KEY: 'dummy-secret',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
}
