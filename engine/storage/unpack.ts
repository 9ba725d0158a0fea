export * from './cache/unpack.js'
