export function serverReportOf({ world, container: { startedAt }, data, parameters, isPrimary }) {
  if (world.suffers('pods do not report')) return undefined;
  const changes = data.wal.filter(({ verifier }) => verifier).length;
  return {
    startedAt,
    settingsVersion: parameters['howdah.settings_version'] ?? null,
    lostSlots: [],
    percentUsed: 10,
    walBytes: 2 ** 25,
    catalogs: isPrimary ? `${startedAt} ${changes}` : undefined,
  };
}
