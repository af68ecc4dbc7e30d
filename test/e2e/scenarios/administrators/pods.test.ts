import { describe } from 'vitest';
import { releasedImage } from '../../support/releases.ts';
import { sharing, test } from '../../support/sandbox.ts';
import { administratorsCases, namesAFullDisk, survivesAHang } from './cases.ts';

const REMEDY = 'raise storage.size';
const inTurn = sharing(({ create }) => create());

describe('on pods', () => {
  inTurn('case 68: a full disk is named', ({ db }) => namesAFullDisk(db, REMEDY));
  administratorsCases(inTurn);

  test('cases 67 and 68: on the released image', async ({ create, startWriter }) => {
    const db = await create({ image: releasedImage() });
    await namesAFullDisk(db, REMEDY);
    await survivesAHang(db, startWriter);
  });
});
