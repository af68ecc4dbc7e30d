import { diagnosing } from '../common/diagnose.ts';

/** The server marks its warnings with `#`. Those that it prints at every start explain nothing. */
function lastWarningIn(log: string): string | undefined {
  const warnings = [...log.matchAll(/^\d+:\w .*? # (?!WARNING)(.*)$/gm)];
  return warnings.at(-1)?.[1]?.slice(0, 500);
}

export const DiagnoseRedis = diagnosing(lastWarningIn);
