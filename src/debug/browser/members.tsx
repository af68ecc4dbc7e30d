import type { JSX } from 'preact';
import type { MemberView } from '../views.ts';
import { bytes } from './format.ts';

function Member({ member, all }: { member: MemberView; all: MemberView[] }): JSX.Element {
  const { name, role, ready, condition, streamsFrom, synchronous, lagBytes, timeline, node } = member;
  const followers = all.filter((other) => other.streamsFrom === name);
  const facts = [streamsFrom ? `streams from ${streamsFrom}` : condition, timeline && `timeline ${timeline}`, node];
  return (
    <li data-synchronous={synchronous}>
      <div class="member" data-ready={ready}>
        <div class="facts">
          <b>{name}</b>
          {role === 'primary' && (
            <span class="tag" data-tone="accent">
              primary
            </span>
          )}
          {streamsFrom && <span class="tag">{synchronous ? 'synchronous' : 'asynchronous'}</span>}
          {!ready && (
            <span class="tag" data-tone="warn">
              not ready
            </span>
          )}
          {lagBytes !== undefined && <span class="muted end">lag {bytes(lagBytes)}</span>}
        </div>
        <small class="muted">{facts.filter(Boolean).join(' · ')}</small>
      </div>
      {followers.length > 0 && (
        <ul class="followers">
          {followers.map((follower) => (
            <Member key={follower.name} member={follower} all={all} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** A tree, in which each member hangs from the one that it streams from. */
export function Members({ members }: { members: MemberView[] }): JSX.Element {
  const roots = members
    .filter(({ streamsFrom }) => !streamsFrom)
    .sort((a, b) => Number(b.role === 'primary') - Number(a.role === 'primary'));
  return (
    <section class="card members" aria-label="Members">
      <h2>Members</h2>
      {members.length === 0 && <p class="muted">None yet.</p>}
      <ul>
        {roots.map((member) => (
          <Member key={member.name} member={member} all={members} />
        ))}
      </ul>
    </section>
  );
}
