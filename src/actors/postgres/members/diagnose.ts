import { lastErrorIn } from '../../../postgres/server-log.ts';
import { diagnosing } from '../../common/diagnose.ts';

export const DiagnosePostgres = diagnosing(lastErrorIn);
