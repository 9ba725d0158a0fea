export * from './cache/expiry.js'
