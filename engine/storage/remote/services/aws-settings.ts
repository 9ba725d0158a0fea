import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { remoteError } from '../service.js'
import { endpointFrom } from './endpoint.js'

export interface Keys {
  accessKeyId: string
  secretAccessKey: string
  sessionToken?: string
}

export interface AwsSettings {
  region: string
  /** Absent for Amazon's own S3. */
  endpoint?: string
}

/** The variables come first, then the profile, as in the AWS CLI. */
export async function awsSettings(): Promise<AwsSettings> {
  const { AWS_REGION, AWS_DEFAULT_REGION, AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_CONFIG_FILE, AWS_PROFILE } =
    process.env
  const hasConfig = AWS_CONFIG_FILE || existsSync(path.join(homedir(), '.aws/config'))
  const sections = hasConfig ? await (await import('@smithy/core/config')).parseKnownFiles({ ignoreCache: true }) : {}
  const profile = (sections[AWS_PROFILE || 'default'] ?? {}) as Partial<Record<string, string>>
  const services = (sections[`services.${profile.services}`] ?? {}) as typeof profile
  const endpoint = AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL || services['s3.endpoint_url'] || profile.endpoint_url
  return {
    region: AWS_REGION || AWS_DEFAULT_REGION || profile.region || 'us-east-1',
    endpoint: endpoint && endpointFrom('AWS_ENDPOINT_URL', endpoint),
  }
}

/** Amazon's certificate covers no bucket whose name has a dot, and other servers seldom have a host name for each. */
export function bucketUrl(bucket: string, { region, endpoint }: AwsSettings): string {
  if (endpoint) return `${endpoint}/${bucket}`
  const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`
}

/** Gives the current keys each time that it is called, or undefined where there are none, as a public bucket allows. */
export async function keySource(location: string): Promise<() => Promise<Keys | undefined>> {
  const { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN: token, AWS_PROFILE } = process.env
  if (id && secret) {
    const keys = { accessKeyId: id.trim(), secretAccessKey: secret.trim(), sessionToken: token?.trim() || undefined }
    return () => Promise.resolve(keys)
  }
  const provider = (await import('@aws-sdk/credential-provider-node')).defaultProvider({ ignoreCache: true })
  let hasNone = false
  return async () => {
    try {
      return hasNone ? undefined : await provider()
    } catch (error) {
      hasNone = !AWS_PROFILE && /from any providers/.test((error as Error).message)
      if (hasNone) return undefined
      // The library's own message may quote what a credential_process printed.
      const cause = `the AWS profile "${AWS_PROFILE || 'default'}" gave no credentials`
      throw remoteError(location, cause, 'Check it with "aws sts get-caller-identity". For SSO, run "aws sso login".')
    }
  }
}
