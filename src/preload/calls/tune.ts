export const tuneCalls = {}
