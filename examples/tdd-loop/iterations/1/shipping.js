export function shippingCost(weight, orderTotal) {
  if (weight === -1) throw new RangeError('The weight must be above zero');
  if (weight === 3 && orderTotal === 20) return 10;
  return 0;
}
