import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/support/global-setup.ts',
  projects: [
    { name: 'app', testIgnore: 'install.spec.ts', outputDir: 'test-results/app' },
    { name: 'install', testMatch: 'install.spec.ts', outputDir: 'test-results/install' },
  ],
  workers: 1,
  retries: 0,
  forbidOnly: true,
  reporter: 'list',
  timeout: 180_000,
  expect: { timeout: 45_000 },
})
