import ELK, { type ElkNode } from 'elkjs/lib/elk-api.js';

const MOST_REMEMBERED = 100;

const layouts = new Map<string, Promise<ElkNode>>();
let engine: ((tree: ElkNode) => Promise<ElkNode>) | undefined;

function startEngine(): (tree: ElkNode) => Promise<ElkNode> {
  const worker = new Worker('layout-worker.js');
  // ELK would wait for ever for a worker that did not load.
  const broken = new Promise<never>((_, reject) => {
    worker.addEventListener('error', () => {
      worker.terminate();
      engine = undefined;
      layouts.clear();
      reject(new Error('The layout worker failed'));
    });
  });
  const elk = new ELK({ workerFactory: () => worker, algorithms: ['layered'] });
  return (tree) => Promise.race([elk.layout(tree), broken]);
}

/** Places a tree's boxes and arrows, in a worker. That can take seconds, so the answers are remembered. */
export function place(tree: ElkNode): Promise<ElkNode> {
  const key = JSON.stringify(tree);
  const layout = layouts.get(key) ?? (engine ??= startEngine())(tree);
  if (layouts.size >= MOST_REMEMBERED) layouts.clear();
  layouts.set(key, layout);
  return layout;
}
