export * from './cache/index-cache.js'
