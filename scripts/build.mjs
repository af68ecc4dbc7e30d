// One bundle starts in a fraction of the time, and memory, that loading the Kubernetes client's files takes.
import { copyFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/howdah.mjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  // V8 keeps the source, and at two bytes a character if any comment needs them. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  // ssh2 works without its native parts.
  external: ['*.node', 'cpu-features'],
  // Bundled CommonJS packages still require Node's own modules, and ask where they are.
  banner: {
    js: "import { createRequire as howdahRequire } from 'node:module'; const require = howdahRequire(import.meta.url), __dirname = import.meta.dirname;",
  },
  logLevel: 'warning',
});

await build({
  entryPoints: ['app.tsx', 'app.css', 'index.html', 'icon.svg'].map((file) => `src/debug/browser/${file}`),
  outdir: 'dist/visualizer',
  bundle: true,
  minify: true,
  target: 'es2023',
  format: 'esm',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
// The layout engine is large and minified already. It runs in a worker, which only the cluster view starts.
await copyFile(fileURLToPath(import.meta.resolve('elkjs/lib/elk-worker.min.js')), 'dist/visualizer/layout-worker.js');
