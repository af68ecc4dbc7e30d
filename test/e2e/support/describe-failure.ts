import { kubectl } from './kube.ts';

/** Prints what the operator and the pods last said about a namespace. */
export async function describeFailure(namespace, operatorNamespace) {
  const attempt = (...args) => kubectl('-n', namespace, ...args).catch(String);
  const operatorLog = await kubectl('-n', operatorNamespace, 'logs', 'deployment/howdah').catch(String);
  const entries = operatorLog.split('\n').filter((line) => line.includes(`"${namespace}/`));
  const podLog = await attempt('logs', '-l', 'howdah.dev/instance', '--prefix', '--tail=1000', '--request-timeout=10s');
  const parts = [
    await attempt('get', 'howdah,pods,pvc', '-o', 'wide'),
    ...entries.slice(-15).map((line) => Object.values(JSON.parse(line)).slice(1).join(' ')),
    ...podLog
      .split('\n')
      .filter(
        (line) =>
          /ERROR|FATAL|PANIC|WARNING| howdah: /.test(line) && !/Connection refused|database system is/.test(line),
      )
      .slice(-15),
    // Why a primary stepped down is in the lines just before, which later noise would push out.
    ...podLog
      .split('\n')
      .flatMap((line, index, lines) => (/demot/i.test(line) ? lines.slice(Math.max(index - 12, 0), index + 1) : [])),
  ];
  console.log(parts.join('\n'));
}
