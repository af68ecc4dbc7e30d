// One bundle starts in a fraction of the time, and memory, that loading the Kubernetes client's files takes.
import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/howdah.mjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  // Bundled CommonJS packages still require Node's own modules.
  banner: {
    js: "import { createRequire as howdahRequire } from 'node:module'; const require = howdahRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
