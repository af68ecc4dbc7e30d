const UNITS: Record<string, number> = {
  m: 1e-3,
  '': 1,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
};

export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
export const QUANTITY = /^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$/;

export type Quantity = string | number;

/** A Kubernetes quantity in bytes or cores. NaN if it is malformed. */
export function amountOf(quantity: Quantity): number {
  if (typeof quantity === 'number') return quantity;
  const [, digits, unit = ''] = QUANTITY.exec(quantity) ?? [];
  const amount = Number(digits) * (UNITS[unit] ?? Number(`1${unit}`));
  // Kubernetes counts in thousandths. Rounding to them makes 0.35 and 350m the same number.
  return Number.isInteger(amount) ? amount : Math.round(amount * 1000) / 1000;
}

export function describeBytes(bytes: number): string {
  return bytes >= GiB ? `${Number((bytes / GiB).toFixed(1))}Gi` : `${Math.ceil(bytes / MiB)}Mi`;
}
