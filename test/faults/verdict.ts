// What acknowledged commits prove. Each has its `id`, when it was `sentAt` and acknowledged `at`, and its `reign`: the
// server and timeline that took it.

function byReign(commits) {
  const reigns = new Map();
  for (const commit of commits) {
    if (!reigns.has(commit.reign)) reigns.set(commit.reign, []);
    reigns.get(commit.reign).push(commit);
  }
  return reigns;
}

const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

/** Pairs of reigns of which each took a commit that was sent after the other had acknowledged one. */
export function overlappingReigns(commits) {
  const spans = [...byReign(commits)].map(([reign, own]) => ({
    reign,
    from: least(own.map(({ at }) => at)),
    to: most(own.map(({ sentAt }) => sentAt)),
  }));
  return spans.flatMap((a, index) =>
    spans.slice(index + 1).flatMap((b) => (a.from < b.to && b.from < a.to ? [[a.reign, b.reign]] : [])),
  );
}

/** The commits whose loss breaks the mode's promise. An asynchronous primary may lose its last ones, and no others. */
export function lostAgainst(mode, commits, present) {
  const lost = commits.filter(({ id }) => !present.has(id));
  if (mode !== 'asynchronous') return lost;
  const kept = byReign(commits.filter(({ id }) => present.has(id)));
  const lastKept = new Map([...kept].map(([reign, own]) => [reign, most(own.map(({ sentAt }) => sentAt))]));
  const lastReign = commits.reduce((a, b) => (b.sentAt > a.sentAt ? b : a), commits[0])?.reign;
  return lost.filter(({ reign, at }) => reign === lastReign || at < lastKept.get(reign));
}

/** The longest time, in seconds, for which status `said` one thing without a break and a client found the other. */
export function longestUntruth(samples) {
  let [since, longest] = [undefined, 0];
  for (const { at, said, commits } of samples) {
    since = said === !commits ? (since?.said === said ? since : { at, said }) : undefined;
    if (since) longest = Math.max(longest, at - since.at);
  }
  return longest / 1000;
}
